package dev.curia.replication;

import dev.curia.replication.machine.Completion;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Collects the outcomes of commands that were submitted together. */
final class Gathering<R> implements Completion<R> {
  private final Completion<List<R>> whole;
  private final List<R> results;
  private int left;
  private @Nullable RuntimeException firstFailure;

  Gathering(int count, Completion<List<R>> whole) {
    this.whole = whole;
    this.results = new ArrayList<>(count);
    this.left = count;
  }

  @Override
  public void succeeded(R result) {
    results.add(result);
    countOne();
  }

  @Override
  public void failed(RuntimeException failure) {
    firstFailure = Objects.requireNonNullElse(firstFailure, failure);
    countOne();
  }

  private void countOne() {
    if (--left == 0) {
      if (firstFailure == null) {
        whole.succeeded(results);
      } else {
        whole.failed(firstFailure);
      }
    }
  }
}
