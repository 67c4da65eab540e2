/** What clients are sent unasked: messages, invalidations and Sentinel's events. */
@NullMarked
package dev.curia.redis.client.push;

import org.jspecify.annotations.NullMarked;
