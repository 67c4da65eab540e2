package dev.curia.verification.simulator;

import dev.curia.replication.platform.Observer;
import org.jspecify.annotations.Nullable;

/** Follows a cluster: to check it, to record it, or to choose the worst moment for a fault. */
interface Watcher {
  /** Hears all that one process does, from before it reads its log. */
  @Nullable Observer observe(Incarnation incarnation);

  /** A frame is about to be handled. */
  default void delivered(Machine from, Machine to, byte[] frame) {}

  /** The simulator did something to a machine. */
  default void happened(Machine machine, String what) {}

  /** The process has ended. */
  default void ended(Incarnation incarnation) {}
}
