/** A stream and its consumer groups, as immutable values. */
@NullMarked
package dev.curia.redis.stream;

import org.jspecify.annotations.NullMarked;
