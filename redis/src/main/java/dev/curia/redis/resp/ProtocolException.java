package dev.curia.redis.resp;

/** A client sent bytes that are no request, so nothing after them can be understood. */
public final class ProtocolException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public ProtocolException(String cause) {
    super("Protocol error: " + cause, null, false, false);
  }
}
