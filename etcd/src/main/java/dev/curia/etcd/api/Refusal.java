package dev.curia.etcd.api;

/** The errors that etcd's clients know, by their code and their exact text. */
public enum Refusal {
  EMPTY_KEY(Code.INVALID_ARGUMENT, "key is not provided"),
  KEY_NOT_FOUND(Code.INVALID_ARGUMENT, "key not found"),
  VALUE_PROVIDED(Code.INVALID_ARGUMENT, "value is provided"),
  LEASE_PROVIDED(Code.INVALID_ARGUMENT, "lease is provided"),
  TOO_MANY_OPERATIONS(Code.INVALID_ARGUMENT, "too many operations in txn request"),
  DUPLICATE_KEY(Code.INVALID_ARGUMENT, "duplicate key given in txn request"),
  INVALID_SORT(Code.INVALID_ARGUMENT, "invalid sort option"),
  TOO_LARGE(Code.INVALID_ARGUMENT, "request is too large"),
  COMPACTED(Code.OUT_OF_RANGE, "mvcc: required revision has been compacted"),
  FUTURE_REVISION(Code.OUT_OF_RANGE, "mvcc: required revision is a future revision"),
  NO_SPACE(Code.RESOURCE_EXHAUSTED, "mvcc: database space exceeded"),
  TOO_MANY_REQUESTS(Code.RESOURCE_EXHAUSTED, "too many requests"),

  LEASE_NOT_FOUND(Code.NOT_FOUND, "requested lease not found"),
  LEASE_EXISTS(Code.FAILED_PRECONDITION, "lease already exists"),
  TTL_TOO_LARGE(Code.OUT_OF_RANGE, "too large lease TTL"),

  NO_ROOT_USER(Code.FAILED_PRECONDITION, "root user does not exist"),
  NO_ROOT_ROLE(Code.FAILED_PRECONDITION, "root user does not have root role"),
  USER_EXISTS(Code.FAILED_PRECONDITION, "user name already exists"),
  USER_EMPTY(Code.INVALID_ARGUMENT, "user name is empty"),
  USER_NOT_FOUND(Code.FAILED_PRECONDITION, "user name not found"),
  ROLE_EXISTS(Code.FAILED_PRECONDITION, "role name already exists"),
  ROLE_EMPTY(Code.INVALID_ARGUMENT, "role name is empty"),
  ROLE_NOT_FOUND(Code.FAILED_PRECONDITION, "role name not found"),
  ROLE_NOT_GRANTED(Code.FAILED_PRECONDITION, "role is not granted to the user"),
  PERMISSION_NOT_GIVEN(Code.INVALID_ARGUMENT, "permission not given"),
  PERMISSION_NOT_GRANTED(Code.FAILED_PRECONDITION, "permission is not granted to the role"),
  PERMISSION_DENIED(Code.PERMISSION_DENIED, "permission denied"),
  LOGIN_FAILED(Code.INVALID_ARGUMENT, "authentication failed, invalid user ID or password"),
  AUTH_NOT_ENABLED(Code.FAILED_PRECONDITION, "authentication is not enabled"),
  INVALID_TOKEN(Code.UNAUTHENTICATED, "invalid auth token"),
  INVALID_AUTH_CHANGE(Code.INVALID_ARGUMENT, "invalid auth management"),

  /** The request did not run. */
  NO_LEADER(Code.UNAVAILABLE, "no leader"),
  /** The request may have run. */
  TIMED_OUT(Code.UNAVAILABLE, "request timed out"),
  STOPPED(Code.UNAVAILABLE, "server stopped");

  private final Code code;
  public final String text;

  Refusal(Code code, String text) {
    this.code = code;
    this.text = "etcdserver: " + text;
  }

  public EtcdException exception() {
    return code.because(text);
  }

  public void when(boolean condition) {
    if (condition) {
      throw exception();
    }
  }

  public boolean is(EtcdException failure) {
    return failure.text.equals(text);
  }
}
