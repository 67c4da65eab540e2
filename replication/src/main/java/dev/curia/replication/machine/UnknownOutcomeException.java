package dev.curia.replication.machine;

/** This replica cannot tell whether a command ran, or will. Only a session makes a retry safe. */
public final class UnknownOutcomeException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** An exception whose message names the cause. */
  public UnknownOutcomeException(String message) {
    super(message);
  }
}
