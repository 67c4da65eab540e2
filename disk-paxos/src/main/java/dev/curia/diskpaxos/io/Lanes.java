package dev.curia.diskpaxos.io;

import dev.curia.diskpaxos.io.Lane.Job;
import dev.curia.diskpaxos.io.Lane.Result;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Predicate;

/** The lanes of a list of disks. */
public record Lanes(List<Lane> all) implements AutoCloseable {
  public static final String NO_ANSWER = "does not answer";

  private static final long CLOSE_NANOS = 1_000_000_000;

  public static Lanes of(List<String> locations) {
    List<Lane> lanes = new ArrayList<>();
    for (String location : locations) {
      lanes.add(new Lane(location, Disk.at(location)));
    }
    return new Lanes(lanes);
  }

  public int size() {
    return all.size();
  }

  /** Runs the job once on every lane, and returns the results in lane order. */
  public <T> List<Result<T>> ask(Job<T> job, long deadlineNanos) throws InterruptedException {
    return ask(job, deadlineNanos, _ -> false, false);
  }

  /** Returns early once the results so far are {@code enough}. A slow disk gets the job again. */
  public <T> List<Result<T>> askUntil(
      Job<T> job, long deadlineNanos, Predicate<List<Result<T>>> enough)
      throws InterruptedException {
    return ask(job, deadlineNanos, enough, true);
  }

  private <T> List<Result<T>> ask(
      Job<T> job, long deadlineNanos, Predicate<List<Result<T>>> enough, boolean repeats)
      throws InterruptedException {
    record Arrival<V>(int lane, Result<V> result) {}
    Inbox<Arrival<T>> inbox = new Inbox<>(this);
    List<Result<T>> results =
        new ArrayList<>(Collections.nCopies(size(), new Result<>(null, NO_ANSWER)));
    BitSet awaited = new BitSet();
    awaited.set(0, size());
    List<Future<?>> asked = new ArrayList<>();
    Runnable ask =
        () ->
            awaited.stream()
                .forEach(lane ->
                    asked.add(
                        all.get(lane).submit(job, 0, it -> inbox.add(new Arrival<>(lane, it)))));
    try {
      ask.run();
      if (repeats) {
        inbox.remindWith(ask, 0);
      }
      while (!awaited.isEmpty() && !enough.test(results)) {
        Arrival<T> arrival = inbox.next(deadlineNanos);
        if (arrival == null) {
          break;
        }
        awaited.clear(arrival.lane());
        results.set(arrival.lane(), arrival.result());
      }
      return results;
    } finally {
      asked.forEach(work -> work.cancel(false));
    }
  }

  /** Lists the disks that have a problem, given one for each lane, empty if there is none. */
  public String describe(List<String> problems) {
    List<String> faults = new ArrayList<>();
    for (int i = 0; i < size(); i++) {
      if (!problems.get(i).isEmpty()) {
        faults.add(all.get(i).location() + ": " + problems.get(i));
      }
    }
    return String.join("; ", faults);
  }

  /** Allows a second for decisions to be announced and seats freed. */
  @Override
  public void close() {
    all.forEach(Lane::shutdown);
    long deadline = System.nanoTime() + CLOSE_NANOS;
    try {
      for (Lane lane : all) {
        lane.awaitShutdown(deadline);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
