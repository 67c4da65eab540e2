/** The commands that run on the replicated data, by family. */
@NullMarked
package dev.curia.redis.command.family;

import org.jspecify.annotations.NullMarked;
