package dev.curia.replication.caesar.model;

/** One change to a replica's durable state. Replaying the entries in order rebuilds that state. */
public sealed interface Entry {
  /** A change to the record of one command. */
  sealed interface Change extends Entry {
    /** The command. */
    long id();
  }

  /** The body was stored. */
  record Seen(long id, Body body) implements Change {}

  /** A vote was cast: pending if the time is the command's t0. */
  record Voted(long id, long time) implements Change {}

  /** A ballot was joined. */
  record Promised(long id, long ballot) implements Change {}

  /** A time or NOOP was accepted. */
  record Accepted(long id, long ballot, long time) implements Change {}

  /** A decision was made or learned. */
  record Learned(long id, Decision decision) implements Change {}

  /** This replica may have proposed any seq below the end. */
  record Reserved(long end) implements Entry {}
}
