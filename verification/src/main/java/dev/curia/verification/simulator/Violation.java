package dev.curia.verification.simulator;

/** A broken promise. It is an error so that no handler in the code under test swallows it. */
public final class Violation extends AssertionError {
  private static final long serialVersionUID = 1;

  Violation(String property, String evidence) {
    super(property + ": " + evidence);
  }

  Violation(String evidence, Throwable cause) {
    super("Unexpected exception: " + evidence, cause);
  }
}
