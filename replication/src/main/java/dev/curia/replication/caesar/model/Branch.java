package dev.curia.replication.caesar.model;

/** The ways that the protocol can go, for counting. */
public enum Branch {
  /** Decided in one round trip. */
  FAST,
  /** Decided by an accept round at the first timestamp. */
  SLOW,
  /** Decided by an accept round at a later timestamp. */
  RETRIED,
  /** Decided in a later ballot. */
  RECOVERED,
  /** A held decision was released because all voted pending. */
  UNANIMOUS,
  /** A held decision was released by its sync. */
  RELEASED_BY_SYNC,
  /** A command slipped under a higher one that already waits for it. */
  PERMITTED,
  /** A command slipped under one of the voter's own, which now waits for it. */
  ABSORBED,
  /** A vote was put off until the command's first timestamp. */
  VOTE_HELD,
  /** A vote was put off to wait for a permit. */
  VOTE_WAITED,
  /** A vote offered a later timestamp. */
  REJECTED,
  /** A recovery repeated its question to those that had not answered. */
  ASKED_AGAIN,
  /** A ballot was refused. */
  NACKED,
  /** A recovery chose a value that some replica had accepted. */
  CHOSE_ACCEPTED,
  /** A recovery chose the first timestamp. */
  CHOSE_FIRST,
  /** A recovery chose NOOP. */
  CHOSE_NOOP,
  /** A message was dropped for want of its body. */
  BODY_MISSING,
  /** Stable records were asked for. */
  FETCHED,
  /** A question was about a forgotten id. */
  ASKED_FORGOTTEN,
  /** A peer's checkpoint showed that an id was a NOOP. */
  INFERRED_NOOP,
  /** A read had to wait for a write. */
  READ_WAITED,
  /** A read of several slots was answered without a place in the order. */
  READ_UNDISTURBED,
  /** A write ran during such a read, which then took a place. */
  READ_DISTURBED,
  /** A batch went to the sequencer. */
  FORWARDED,
  /** A forwarded batch was decided above its deadline, and did nothing. */
  FORWARD_LATE,
  /** A barrier showed that a forwarded batch never runs. */
  FORWARD_FENCED,
  /** A command was settled by the survivor of two replicas. */
  SETTLED
}
