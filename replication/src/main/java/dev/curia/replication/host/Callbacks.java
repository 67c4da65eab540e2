package dev.curia.replication.host;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Completes futures off the loop. One thread does them all, unless a user's callback blocks it:
 * then another takes over.
 */
final class Callbacks {
  /** With this many callbacks blocked, further ones wait for one of them to return. */
  private static final int MAX_THREADS = 256;

  static final long BLOCKED_MICROS = 10_000;

  private final Queue<Runnable> queue = new ConcurrentLinkedQueue<>();
  private final AtomicReference<@Nullable Drainer> current = new AtomicReference<>();
  private final ThreadPoolExecutor threads =
      new ThreadPoolExecutor(
          0,
          MAX_THREADS,
          10,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          new DefaultThreadFactory("curia-callback", true));
  private @Nullable Runnable lastHead;
  private long lastHeadMicros;

  void add(Runnable callback) {
    queue.add(callback);
  }

  boolean isEmpty() {
    return queue.isEmpty();
  }

  /** Sees that the queue is being drained. One thread calls it, often while it is not empty. */
  void dispatch() {
    Runnable head = queue.peek();
    long now = SystemClock.INSTANCE.monotonicMicros();
    if (!Objects.equals(head, lastHead)) {
      lastHead = head;
      lastHeadMicros = now;
    }
    if (head != null && (current.get() == null || now - lastHeadMicros > BLOCKED_MICROS)) {
      lastHeadMicros = now;
      Drainer drainer = new Drainer();
      current.set(drainer);
      try {
        threads.execute(drainer);
      } catch (RejectedExecutionException allBlocked) {
        current.set(null);
      }
    }
  }

  /** Goes on dispatching, in place of a loop that has ended, until every callback has begun. */
  void finish() throws InterruptedException {
    while (!queue.isEmpty()) {
      dispatch();
      Thread.sleep(1);
    }
    threads.shutdown();
  }

  private final class Drainer implements Runnable {
    @Override
    public void run() {
      while (equals(current.get())) {
        Runnable next = queue.poll();
        if (next != null) {
          next.run();
        } else if (current.compareAndSet(this, null) && !queue.isEmpty()) {
          // One came just as this thread was leaving.
          current.compareAndSet(null, this);
        }
      }
    }
  }
}
