/** Compares the replicas' states by their digests. */
@NullMarked
package dev.curia.replication.audit;

import org.jspecify.annotations.NullMarked;
