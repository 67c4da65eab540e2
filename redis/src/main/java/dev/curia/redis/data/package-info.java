/** The stored values, their encoding, and the keyspace that holds them. */
@NullMarked
package dev.curia.redis.data;

import org.jspecify.annotations.NullMarked;
