/** The commands on streams and their consumer groups. */
@NullMarked
package dev.curia.redis.command.stream;

import org.jspecify.annotations.NullMarked;
