package dev.curia.replication.host;

import dev.curia.replication.machine.UnavailableException;
import dev.curia.replication.machine.UnknownOutcomeException;
import dev.curia.replication.server.Completion;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A request from another thread, on its way to the loop and back to its future. */
final class PendingCall<T> implements Completion<T>, Runnable {
  /** What a call costs in memory beyond its command. */
  private static final int OVERHEAD_BYTES = 256;

  final ReplicaFuture<T> future;
  final long bytes;

  private final Consumer<Completion<T>> request;
  private final Callbacks callbacks;
  private @Nullable T result;
  private @Nullable RuntimeException failure;

  PendingCall(
      long bytes, Consumer<Completion<T>> request, Callbacks callbacks, BooleanSupplier isOnLoop) {
    this.future = new ReplicaFuture<>(isOnLoop, callbacks);
    this.bytes = bytes + OVERHEAD_BYTES;
    this.request = request;
    this.callbacks = callbacks;
  }

  /** Hands the request to the node, on the loop. */
  void begin() {
    try {
      request.accept(this);
    } catch (Throwable fatal) {
      failed(new UnknownOutcomeException("this replica met " + fatal));
      throw fatal;
    }
  }

  void refuse(String why) {
    future.completeExceptionally(new UnavailableException(why));
  }

  @Override
  public void succeeded(T value) {
    result = value;
    leaveLoop();
  }

  @Override
  public void failed(RuntimeException cause) {
    failure = cause;
    leaveLoop();
  }

  private void leaveLoop() {
    if (future.isAwaited()) {
      callbacks.addAwaited(this);
    } else {
      callbacks.add(this);
    }
  }

  /** Completes the future, off the loop. */
  @Override
  @SuppressWarnings("NullAway") // A query may give null.
  public void run() {
    if (failure == null) {
      future.complete(result);
    } else {
      future.completeExceptionally(failure);
    }
  }
}
