/** Moves data between Curia and the RDB files of Redis and Valkey. */
@NullMarked
package dev.curia.redis.migration;

import org.jspecify.annotations.NullMarked;
