/**
 * Joins a replica's parts into one deterministic program, which the host and the simulator both
 * drive.
 */
@NullMarked
package dev.curia.replication.node;

import org.jspecify.annotations.NullMarked;
