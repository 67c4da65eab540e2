/** The command table, and the commands that run on the replicated data. */
@NullMarked
package dev.curia.redis.command;

import org.jspecify.annotations.NullMarked;
