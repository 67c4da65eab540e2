/** Redis's form of values, in which DUMP, RESTORE and RDB files have them. */
@NullMarked
package dev.curia.redis.rdb;

import org.jspecify.annotations.NullMarked;
