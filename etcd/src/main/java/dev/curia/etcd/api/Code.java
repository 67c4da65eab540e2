package dev.curia.etcd.api;

/** The status codes of gRPC in the order of their numbers, each with its HTTP status in JSON. */
public enum Code {
  OK(200),
  CANCELED(408),
  UNKNOWN(500),
  INVALID_ARGUMENT(400),
  DEADLINE_EXCEEDED(504),
  NOT_FOUND(404),
  ALREADY_EXISTS(409),
  PERMISSION_DENIED(403),
  RESOURCE_EXHAUSTED(429),
  FAILED_PRECONDITION(400),
  ABORTED(409),
  OUT_OF_RANGE(400),
  UNIMPLEMENTED(501),
  INTERNAL(500),
  UNAVAILABLE(503),
  DATA_LOSS(500),
  UNAUTHENTICATED(401);

  public final int httpStatus;

  Code(int httpStatus) {
    this.httpStatus = httpStatus;
  }

  @SuppressWarnings("EnumOrdinal")
  public int number() {
    return ordinal();
  }

  public static Code of(int number) {
    return number >= 0 && number < values().length ? values()[number] : UNKNOWN;
  }

  public EtcdException because(String text) {
    return new EtcdException(this, text);
  }
}
