/**
 * Replicates a keyed state machine with no leader. Start at {@link dev.curia.replication.Replica}.
 */
@NullMarked
package dev.curia.replication;

import org.jspecify.annotations.NullMarked;
