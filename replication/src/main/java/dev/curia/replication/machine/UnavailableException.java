package dev.curia.replication.machine;

/** A request did not run and never will, so it is safe to send again, to any replica. */
public final class UnavailableException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** An exception whose message names the cause. */
  public UnavailableException(String message) {
    super(message);
  }
}
