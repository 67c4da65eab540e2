/** The Redis wire protocol: requests, replies and numbers. */
@NullMarked
package dev.curia.redis.resp;

import org.jspecify.annotations.NullMarked;
