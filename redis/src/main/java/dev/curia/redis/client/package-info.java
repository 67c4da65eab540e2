/**
 * The way in to what a replica does for its clients. Nothing below it has sockets, threads or
 * clocks.
 */
@NullMarked
package dev.curia.redis.client;

import org.jspecify.annotations.NullMarked;
