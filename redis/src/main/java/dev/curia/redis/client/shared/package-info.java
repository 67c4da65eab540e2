/** What all connections share: admission, waiters, subscriptions and expiry. */
@NullMarked
package dev.curia.redis.client.shared;

import org.jspecify.annotations.NullMarked;
