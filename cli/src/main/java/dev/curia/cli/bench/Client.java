package dev.curia.cli.bench;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Keeps one connection's share of operations in flight. It lives on the event loop. */
final class Client {
  /** Completes once the server has accepted the connection. */
  final CompletableFuture<Wire> greeted = new CompletableFuture<>();

  /** Completes once the run is over and nothing is in flight, or the connection is lost. */
  final CompletableFuture<@Nullable Void> drained = new CompletableFuture<>();

  final int window;
  private final int index;
  private final Load load;
  private final RunKeys keys;
  private final Tally tally;
  private @Nullable Schedule schedule;
  private int inFlight;
  private long started;
  private long due;

  Client(int index, Load load, RunKeys keys, Tally tally) {
    this.index = index;
    this.load = load;
    this.window = load.window(index);
    this.keys = keys;
    this.tally = tally;
  }

  void greet(Wire wire, @Nullable String error) {
    if (error == null) {
      greeted.complete(wire);
    } else {
      greeted.completeExceptionally(new IOException(error));
    }
  }

  private Wire wire() {
    return greeted.join();
  }

  void start(Schedule schedule) {
    this.schedule = schedule;
    proceed();
  }

  long nowNanos() {
    return schedule == null ? 0 : schedule.nowNanos();
  }

  /** In an open loop, lets one more operation start at the next {@link #proceed}. */
  void owe() {
    due++;
  }

  /** The operations that came due and found no room. */
  long neverStarted() {
    return Math.max(0, due - started);
  }

  /** Starts what there is room for, and sends it. */
  void proceed() {
    if (schedule == null || drained.isDone()) {
      return;
    }
    long now = schedule.nowNanos();
    boolean over = now >= schedule.endNanos();
    while (!over && inFlight < window && (!load.isOpenLoop() || started < due)) {
      // An open loop's latency counts from when the operation was due, however late it is sent.
      begin(load.isOpenLoop() ? schedule.dueNanos(started * load.connections() + index) : now);
    }
    wire().flush();
    if (over && inFlight == 0) {
      drained.complete(null);
    }
  }

  private void begin(long startNanos) {
    Operation operation = new Operation();
    operation.startNanos = startNanos;
    operation.key = keys.next();
    operation.otherKey = wire().needsOtherKey() ? keys.any() : 0;
    started++;
    inFlight++;
    wire().send(operation);
  }

  void endStep(Operation operation, @Nullable String error, long now) {
    if (error == null && ++operation.step < wire().steps()) {
      wire().send(operation);
      return;
    }
    inFlight--;
    if (error != null) {
      tally.fail(1, error);
    } else if (schedule != null && schedule.isWarm(now)) {
      tally.latencyNanos.recordValue(Math.max(0, now - operation.startNanos));
      tally.completed += now < schedule.endNanos() ? 1 : 0;
    }
  }

  /** Closes the connection. Whatever is in flight counts as failed, for this reason. */
  void abandon(String why) {
    wire().close(why);
  }

  void lost(String why) {
    greeted.completeExceptionally(new IOException(why));
    if (drained.complete(null)) {
      tally.fail(Math.max(1, inFlight), why);
    }
  }
}
