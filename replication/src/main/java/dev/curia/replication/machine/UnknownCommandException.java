package dev.curia.replication.machine;

/**
 * Thrown by {@link StateMachine#apply} for a command that this release of the program does not
 * know. The replica stops and names the command, since to fail it here alone would part this
 * replica from those that ran it.
 */
public final class UnknownCommandException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** An exception whose message describes the command. */
  public UnknownCommandException(String message) {
    super(message);
  }
}
