/** What a command is, and what it is given when it runs. */
@NullMarked
package dev.curia.redis.command;

import org.jspecify.annotations.NullMarked;
