/** What commands tell the clients of each replica: notifications, messages and wake-ups. */
@NullMarked
package dev.curia.redis.events;

import org.jspecify.annotations.NullMarked;
