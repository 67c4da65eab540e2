/** The server for etcd's clients: a replica, its services and its port. */
@NullMarked
package dev.curia.etcd;

import org.jspecify.annotations.NullMarked;
