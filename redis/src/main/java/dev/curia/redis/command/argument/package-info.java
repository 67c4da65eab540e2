/** Arguments that several commands share: ranges, deadlines and options. */
@NullMarked
package dev.curia.redis.command.argument;

import org.jspecify.annotations.NullMarked;
