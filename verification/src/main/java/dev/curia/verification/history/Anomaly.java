package dev.curia.verification.history;

/** Proof that a history is not strictly serializable. */
public record Anomaly(Kind kind, String evidence) {
  /** The ways in which a history can be wrong. */
  public enum Kind {
    /** Two reads of a key of which neither is a prefix of the other. */
    DIVERGENT_READS,
    /** A read of a value that nobody appended. */
    UNWRITTEN_VALUE,
    /** A read of a value whose transaction was reported as failed. */
    ABORTED_READ,
    /** An append that ran twice. */
    DUPLICATE,
    /** Transactions that must each come before the next: a stale read or a lost write, say. */
    CYCLE,
    /** A transaction that disagrees with its own steps, or whose steps another one came between. */
    NOT_ATOMIC
  }

  @Override
  public String toString() {
    return kind + ": " + evidence;
  }
}
