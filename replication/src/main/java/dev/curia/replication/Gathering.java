package dev.curia.replication;

import dev.curia.replication.machine.CommandFailedException;
import dev.curia.replication.machine.PartialFailureException;
import dev.curia.replication.machine.UnknownOutcomeException;
import dev.curia.replication.server.Completion;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntFunction;

/** Collects the outcomes of commands that were submitted together. */
final class Gathering<R> implements IntFunction<Completion<R>> {
  private final Completion<List<R>> whole;
  private final List<R> results;
  private final SortedMap<Integer, RuntimeException> failures = new TreeMap<>();
  private int left;

  @SuppressWarnings("NullAway") // Each place is filled before the list is given out.
  Gathering(int count, Completion<List<R>> whole) {
    this.whole = whole;
    this.results = new ArrayList<>(Collections.nCopies(count, null));
    this.left = count;
  }

  @Override
  public Completion<R> apply(int index) {
    return new Completion<>() {
      @Override
      public void succeeded(R result) {
        results.set(index, result);
        countOne();
      }

      @Override
      public void failed(RuntimeException failure) {
        failures.put(index, failure);
        countOne();
      }
    };
  }

  private void countOne() {
    if (--left == 0) {
      if (failures.isEmpty()) {
        whole.succeeded(results);
      } else {
        whole.failed(failure());
      }
    }
  }

  private RuntimeException failure() {
    Collection<RuntimeException> all = failures.values();
    Optional<RuntimeException> unknown =
        all.stream().filter(UnknownOutcomeException.class::isInstance).findFirst();
    if (unknown.isPresent()) {
      return unknown.get();
    } else if (all.size() == results.size()
        && all.stream().noneMatch(CommandFailedException.class::isInstance)) {
      return all.iterator().next();
    }
    SortedMap<Integer, Object> succeeded = new TreeMap<>();
    for (int index = 0; index < results.size(); index++) {
      if (!failures.containsKey(index)) {
        succeeded.put(index, results.get(index));
      }
    }
    return new PartialFailureException(succeeded, failures);
  }
}
