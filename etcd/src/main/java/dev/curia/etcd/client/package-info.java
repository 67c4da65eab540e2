/** A small client of etcd's API, for the {@code curia} command and for tests. */
@NullMarked
package dev.curia.etcd.client;

import org.jspecify.annotations.NullMarked;
