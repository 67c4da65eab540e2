/** etcd's methods and errors, as both ends of a connection know them. */
@NullMarked
package dev.curia.etcd.api;

import org.jspecify.annotations.NullMarked;
