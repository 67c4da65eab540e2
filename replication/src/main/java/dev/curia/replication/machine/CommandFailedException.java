package dev.curia.replication.machine;

import org.jspecify.annotations.Nullable;

/** A command was ordered, and failed in the same way on every replica. */
public class CommandFailedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The failure of a command whose state machine threw. */
  public CommandFailedException(Exception cause) {
    super(cause);
  }

  /** A failure of which only the description is known. */
  public CommandFailedException(String message) {
    super(message);
  }

  /** A failure with a description of its own. */
  protected CommandFailedException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
