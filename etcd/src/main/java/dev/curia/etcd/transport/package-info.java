/** The server's sockets: gRPC and the JSON gateway, on one port. Start at {@code Front}. */
@NullMarked
package dev.curia.etcd.transport;

import org.jspecify.annotations.NullMarked;
