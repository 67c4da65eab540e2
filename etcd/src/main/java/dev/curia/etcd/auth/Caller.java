package dev.curia.etcd.auth;

/**
 * Who makes a request, as the replica that took it found.
 *
 * @param generation that of the password with which the user logged in, or 0 for a certificate
 * @param isOperator whether it has a password that the replica was started with, and so every right
 */
public record Caller(String name, long generation, boolean isOperator) {
  public static final Caller ANONYMOUS = new Caller("", 0, false);
  public static final Caller OPERATOR = new Caller(Users.ROOT, 0, true);
}
