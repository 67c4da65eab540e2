/**
 * The state machine: what each of etcd's requests does to the store. Start at {@code EtcdMachine}.
 */
@NullMarked
package dev.curia.etcd.machine;

import org.jspecify.annotations.NullMarked;
