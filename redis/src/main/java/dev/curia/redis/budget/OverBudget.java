package dev.curia.redis.budget;

/** A request has passed its {@link Budget}. Only the code that set that budget may catch it. */
public final class OverBudget extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final boolean ofWork;
  private final String error;

  private OverBudget(boolean ofWork, String error) {
    super(error, null, false, false);
    this.ofWork = ofWork;
    this.error = error;
  }

  static OverBudget ofWork() {
    return new OverBudget(
        true, "ERR the request is over the limit on work, and has changed nothing");
  }

  static OverBudget ofMemory(long limitBytes) {
    return new OverBudget(
        false,
        "ERR the request is over the limit of "
            + (limitBytes >> 20)
            + " MiB of working memory, and has changed nothing");
  }

  /** Whether it ran out of work, and not of memory. */
  public boolean isOfWork() {
    return ofWork;
  }

  /** The reply, if the limit was the hard one. */
  public String error() {
    return error;
  }
}
