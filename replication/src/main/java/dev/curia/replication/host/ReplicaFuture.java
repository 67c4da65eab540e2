package dev.curia.replication.host;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/** A future that a replica completes, or one that is derived from it. It knows who waits for it. */
final class ReplicaFuture<T> extends CompletableFuture<T> {
  private final BooleanSupplier isOnLoop;
  private final Callbacks callbacks;
  private final ReplicaFuture<?> source;
  private volatile boolean awaited;

  ReplicaFuture(BooleanSupplier isOnLoop, Callbacks callbacks) {
    this.isOnLoop = isOnLoop;
    this.callbacks = callbacks;
    this.source = this;
  }

  private ReplicaFuture(ReplicaFuture<?> source) {
    this.isOnLoop = source.isOnLoop;
    this.callbacks = source.callbacks;
    this.source = source;
  }

  boolean isAwaited() {
    return awaited;
  }

  @Override
  public <U> CompletableFuture<U> newIncompleteFuture() {
    return new ReplicaFuture<>(source);
  }

  @Override
  public T join() {
    beforeWaiting();
    return super.join();
  }

  @Override
  public T get() throws InterruptedException, ExecutionException {
    beforeWaiting();
    return super.get();
  }

  @Override
  public T get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    beforeWaiting();
    return super.get(timeout, unit);
  }

  private void beforeWaiting() {
    if (isDone()) {
      return;
    } else if (isOnLoop.getAsBoolean()) {
      throw new IllegalStateException(
          "a replica's own thread cannot wait for its future, since nothing else would complete it");
    }
    source.awaited = true;
    callbacks.beforeWaiting();
  }
}
