package dev.curia.replication.machine;

/** A command was ordered, and failed in the same way on every replica. */
public final class CommandFailedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The failure of a command whose state machine threw. */
  public CommandFailedException(Exception cause) {
    super(cause);
  }

  /** A failure of which only the description is known. */
  public CommandFailedException(String message) {
    super(message);
  }
}
