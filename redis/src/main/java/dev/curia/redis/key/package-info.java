/** The names under which things are stored. */
@NullMarked
package dev.curia.redis.key;

import org.jspecify.annotations.NullMarked;
