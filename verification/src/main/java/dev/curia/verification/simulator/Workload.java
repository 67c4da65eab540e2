package dev.curia.verification.simulator;

import dev.curia.replication.model.Capacity;
import java.io.IOException;
import java.util.List;

/** A replicated program, its clients, and the judge of what they saw. */
interface Workload {
  /** Opens the program in a new process. */
  void open(Incarnation incarnation) throws IOException;

  /** Has a client make a request. */
  void request(Incarnation incarnation);

  /** The process has ended, and will answer nothing more. */
  void ended(Incarnation incarnation);

  /** Whether no client is waiting. */
  boolean isIdle();

  /** The replica's keys and values, which are equal on replicas that have run the same. */
  byte[] state(Incarnation incarnation);

  /** Makes the last requests, once the cluster has settled. */
  default void conclude(List<Incarnation> incarnations) {}

  /** Throws if the clients saw anything wrong that shows only at the end. */
  default void check() {}

  /** The memory of a machine, which is the usual unless this workload fills it. */
  default Capacity capacity(Machine machine, Capacity usual) {
    return usual;
  }
}
