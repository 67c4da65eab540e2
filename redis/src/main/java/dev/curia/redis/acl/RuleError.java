package dev.curia.redis.acl;

/** A rule of ACL SETUSER that cannot be applied. */
final class RuleError extends RuntimeException {
  private static final long serialVersionUID = 1;

  RuleError(String why) {
    super(why, null, false, false);
  }

  static RuleError syntax() {
    return new RuleError("Syntax error");
  }

  static RuleError unknownName() {
    return new RuleError("Unknown command or category name in ACL");
  }
}
