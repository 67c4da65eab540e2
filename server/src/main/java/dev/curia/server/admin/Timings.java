package dev.curia.server.admin;

/**
 * Is told how long things took, to keep histograms. It must be quick, and safe for several threads.
 */
public interface Timings {
  /** Keeps nothing. */
  Timings NONE = new Timings() {};

  /** So many requests of one pipeline have had their replies. Those that blocked are left out. */
  default void answered(long nanos, int requests) {}

  /** A write has gone from its proposal, through a quorum's disks, to its end here. */
  default void committed(long nanos) {}

  /** This replica's log was synced. */
  default void synced(long nanos) {}
}
