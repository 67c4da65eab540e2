/**
 * etcd's services, with no sockets: each turns calls into commands and reads. Start at {@code
 * Services}.
 */
@NullMarked
package dev.curia.etcd.service;

import org.jspecify.annotations.NullMarked;
