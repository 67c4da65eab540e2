/**
 * Requests of etcd's API, and checks of what etcd promises, for the simulator and real servers
 * alike.
 */
@NullMarked
package dev.curia.verification.etcd;

import org.jspecify.annotations.NullMarked;
