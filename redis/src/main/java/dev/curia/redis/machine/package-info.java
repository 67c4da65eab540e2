/** The replicated state machine, which runs units of requests. */
@NullMarked
package dev.curia.redis.machine;

import org.jspecify.annotations.NullMarked;
