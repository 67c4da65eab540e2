/**
 * Brings the state forward: by a replay, by batches that are ready, by a change of epoch, or by a
 * snapshot.
 */
@NullMarked
package dev.curia.replication.execution;

import org.jspecify.annotations.NullMarked;
