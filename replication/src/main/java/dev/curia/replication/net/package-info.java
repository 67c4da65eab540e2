/** The links between replicas: dialing, TLS, framing and flow control. */
@NullMarked
package dev.curia.replication.net;

import org.jspecify.annotations.NullMarked;
