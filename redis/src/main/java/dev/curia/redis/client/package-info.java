/** What a replica does for each of its clients. It has no sockets, threads or clocks. */
@NullMarked
package dev.curia.redis.client;

import org.jspecify.annotations.NullMarked;
