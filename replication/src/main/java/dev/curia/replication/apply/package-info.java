/** Runs the items of a batch on the state machine, with their sessions, timers and memory. */
@NullMarked
package dev.curia.replication.apply;

import org.jspecify.annotations.NullMarked;
