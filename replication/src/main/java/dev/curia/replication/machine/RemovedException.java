package dev.curia.replication.machine;

/** The replica has stopped for good, because its cluster removed or replaced it. */
public final class RemovedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** An exception whose message says what happened and what to do. */
  public RemovedException(String message) {
    super(message);
  }
}
