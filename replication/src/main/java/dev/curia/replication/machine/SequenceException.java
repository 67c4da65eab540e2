package dev.curia.replication.machine;

/**
 * A session's command was not run now, because its number is used up. Either the session has gone
 * on to a higher number, and no longer knows what became of this one, or it has run a different
 * command under this number.
 */
public final class SequenceException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final long lastSequence;

  /** An exception whose message says which of the two it is. */
  public SequenceException(String message, long lastSequence) {
    super(message);
    this.lastSequence = lastSequence;
  }

  /** The highest number that the session has run. A new command needs a higher one. */
  public long lastSequence() {
    return lastSequence;
  }
}
