package dev.curia.replication.host;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** Carries calls from any thread to the loop, with one wake-up for many. */
final class Intake {
  static final long MAX_BYTES = 256 << 20;
  private static final int CALLS_PER_TURN = 8192;

  private final Turns turns;
  private final long maxBytes;
  private final Queue<PendingCall<?>> calls = new ConcurrentLinkedQueue<>();
  private final AtomicLong bytes = new AtomicLong();
  private final AtomicBoolean signalled = new AtomicBoolean();
  private volatile boolean closed;

  Intake(Turns turns, long maxBytes) {
    this.maxBytes = maxBytes;
    this.turns = turns;
  }

  void add(PendingCall<?> call) {
    if (bytes.getAndAdd(call.bytes) > maxBytes) {
      bytes.addAndGet(-call.bytes);
      call.refuse("too many requests are waiting");
      return;
    }
    calls.add(call);
    if (closed) {
      close();
    } else if (!signalled.get() && signalled.compareAndSet(false, true)) {
      turns.post(() -> {});
    }
  }

  /** Begins waiting calls, on the loop, and tells whether more are left. */
  boolean drain() {
    signalled.set(false);
    long drained = 0;
    for (int count = 0; count < CALLS_PER_TURN; count++) {
      PendingCall<?> call = calls.poll();
      if (call == null) {
        break;
      }
      drained += call.bytes;
      call.begin();
    }
    bytes.addAndGet(-drained);
    return !calls.isEmpty();
  }

  /** Refuses every call from now on. The loop must have ended. */
  void close() {
    closed = true;
    for (PendingCall<?> call = calls.poll(); call != null; call = calls.poll()) {
      bytes.addAndGet(-call.bytes);
      call.refuse("this replica is closed");
    }
  }
}
