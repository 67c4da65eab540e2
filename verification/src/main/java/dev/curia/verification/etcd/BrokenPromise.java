package dev.curia.verification.etcd;

import java.util.function.Supplier;

/** Something that etcd's clients rely on does not hold. */
public final class BrokenPromise extends RuntimeException {
  private static final long serialVersionUID = 1;

  public final String promise;
  public final String evidence;

  private BrokenPromise(String promise, String evidence) {
    super(promise + ": " + evidence);
    this.promise = promise;
    this.evidence = evidence;
  }

  static void unless(boolean holds, String promise, Supplier<String> evidence) {
    if (!holds) {
      throw new BrokenPromise(promise, evidence.get().replaceAll("\\s+", " "));
    }
  }
}
