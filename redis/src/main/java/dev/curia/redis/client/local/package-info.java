/** The commands that one replica answers by itself. */
@NullMarked
package dev.curia.redis.client.local;

import org.jspecify.annotations.NullMarked;
