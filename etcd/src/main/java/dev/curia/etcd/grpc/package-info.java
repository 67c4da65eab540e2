/** gRPC on Netty's HTTP/2 codec: what the server and the client share. */
@NullMarked
package dev.curia.etcd.grpc;

import org.jspecify.annotations.NullMarked;
