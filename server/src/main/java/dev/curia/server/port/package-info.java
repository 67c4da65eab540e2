/** A server's place on its replica's thread: the clients' socket, and tasks. */
@NullMarked
package dev.curia.server.port;

import org.jspecify.annotations.NullMarked;
