/** Moves keys from a live etcd, and back through a file that etcd restores. */
@NullMarked
package dev.curia.etcd.migration;

import org.jspecify.annotations.NullMarked;
