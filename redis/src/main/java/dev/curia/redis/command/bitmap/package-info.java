/** The commands that see a string as bits. */
@NullMarked
package dev.curia.redis.command.bitmap;

import org.jspecify.annotations.NullMarked;
