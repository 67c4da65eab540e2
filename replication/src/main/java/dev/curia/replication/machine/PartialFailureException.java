package dev.curia.replication.machine;

import java.util.Collections;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * Some of the commands that were submitted together failed, and the others ran. Its cause is what
 * the first of them failed with.
 */
public final class PartialFailureException extends CommandFailedException {
  private static final long serialVersionUID = 1;

  private final transient SortedMap<Integer, Object> results;
  private final transient SortedMap<Integer, RuntimeException> failures;

  /** The outcome of each command, by its index. At least one has failed. */
  public PartialFailureException(
      SortedMap<Integer, Object> results, SortedMap<Integer, RuntimeException> failures) {
    super(describe(results.size(), failures), causeOf(first(failures)));
    this.results = Collections.unmodifiableSortedMap(results);
    this.failures = Collections.unmodifiableSortedMap(failures);
  }

  private static String describe(int succeeded, SortedMap<Integer, RuntimeException> failures) {
    return "%d of %d commands failed, the first at index %d: %s"
        .formatted(
            failures.size(),
            failures.size() + succeeded,
            failures.firstKey(),
            first(failures).getMessage());
  }

  private static RuntimeException first(SortedMap<Integer, RuntimeException> failures) {
    return failures.values().iterator().next();
  }

  private static @Nullable Throwable causeOf(RuntimeException failure) {
    return failure instanceof CommandFailedException ? failure.getCause() : failure;
  }

  /** The results of those that succeeded, by their index in the list. */
  public SortedMap<Integer, Object> results() {
    return results;
  }

  /**
   * For each of the others a {@link CommandFailedException}, or an {@link UnavailableException} if
   * there was no room for it.
   */
  public SortedMap<Integer, RuntimeException> failures() {
    return failures;
  }
}
