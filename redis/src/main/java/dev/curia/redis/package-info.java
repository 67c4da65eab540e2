/** The Redis-protocol server: its sockets, on a replica's loop. */
@NullMarked
package dev.curia.redis;

import org.jspecify.annotations.NullMarked;
