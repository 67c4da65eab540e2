package dev.curia.testkit;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A future that lets simulated time pass while it is waited for, as do those derived from it. */
final class SimulatedFuture<T> extends CompletableFuture<T> {
  private final World world;

  SimulatedFuture(World world) {
    this.world = world;
  }

  @Override
  public <U> CompletableFuture<U> newIncompleteFuture() {
    return new SimulatedFuture<>(world);
  }

  /** Another thread would make the run depend on more than its seed. */
  @Override
  public Executor defaultExecutor() {
    return task -> world.timeline.after(0, task);
  }

  @Override
  public T join() {
    world.runUntil(this::isDone, "a future");
    return super.join();
  }

  @Override
  public T get() throws InterruptedException, ExecutionException {
    world.runUntil(this::isDone, "a future");
    return super.get();
  }

  @Override
  public T get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    long start = world.timeline.nowMicros();
    world.runUntil(
        () -> isDone() || world.timeline.nowMicros() - start >= unit.toMicros(timeout), "a future");
    return super.get(0, unit);
  }
}
