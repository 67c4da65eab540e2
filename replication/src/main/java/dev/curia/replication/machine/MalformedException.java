package dev.curia.replication.machine;

/** Bytes are not what their decoder expects. */
public final class MalformedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** An exception whose message names the cause. */
  public MalformedException(String message) {
    super(message);
  }
}
