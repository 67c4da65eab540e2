package dev.curia.replication.host;

import dev.curia.replication.time.SystemClock;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Completes futures off the loop. One thread does them all, unless a user's callback blocks it:
 * then another takes over, however many are blocked, since each may wait for a later one.
 */
final class Callbacks {
  /** With this many callbacks blocked, new requests are refused. */
  static final int MAX_BLOCKED = 4096;

  private static final long BLOCKED_MICROS = 10_000;

  /** With more blocked than this, the next is expected to block too. */
  private static final int FEW = 8;

  private final Queue<Runnable> queue = new ConcurrentLinkedQueue<>();

  /** Those that a thread waits for. They go first, so that few threads are ever needed. */
  private final Queue<Runnable> awaited = new ConcurrentLinkedQueue<>();

  private final AtomicReference<@Nullable Drainer> current = new AtomicReference<>();
  private final AtomicInteger drainers = new AtomicInteger();

  private final ExecutorService threads =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          10,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          new DefaultThreadFactory("curia-callback", true));
  private @Nullable Runnable lastHead;
  private long lastHeadMicros;

  void add(Runnable callback) {
    queue.add(callback);
  }

  void addAwaited(Runnable callback) {
    awaited.add(callback);
  }

  boolean isEmpty() {
    return queue.isEmpty() && awaited.isEmpty();
  }

  boolean isOverloaded() {
    return drainers.get() > MAX_BLOCKED;
  }

  /** How long a callback may run before it counts as blocked. */
  long patienceMicros() {
    return drainers.get() > FEW ? BLOCKED_MICROS / 10 : BLOCKED_MICROS;
  }

  /** Sees that the queue is being drained. One thread calls it, often while it is not empty. */
  void dispatch() {
    Runnable head = awaited.isEmpty() ? queue.peek() : awaited.peek();
    long now = SystemClock.INSTANCE.monotonicMicros();
    if (!Objects.equals(head, lastHead)) {
      lastHead = head;
      lastHeadMicros = now;
    }
    Drainer last = current.get();
    if (head != null && (last == null || now - lastHeadMicros > patienceMicros())) {
      lastHeadMicros = now;
      replace(last);
    }
  }

  /** The calling thread is about to wait. If it is the one that drains, another takes over now. */
  void beforeWaiting() {
    Drainer caller = current.get();
    if (caller != null && Thread.currentThread().equals(caller.thread)) {
      replace(caller);
    }
  }

  private void replace(@Nullable Drainer last) {
    Drainer next = new Drainer();
    if (current.compareAndSet(last, next)) {
      drainers.incrementAndGet();
      threads.execute(next);
    }
  }

  /** Goes on dispatching, in place of a loop that has ended, until every callback has begun. */
  void finish() throws InterruptedException {
    while (!isEmpty()) {
      dispatch();
      Thread.sleep(1);
    }
  }

  private final class Drainer implements Runnable {
    private volatile @Nullable Thread thread;

    @Override
    public void run() {
      thread = Thread.currentThread();
      try {
        drain();
      } finally {

        drainers.decrementAndGet();
      }
    }

    private void drain() {
      while (equals(current.get())) {
        Runnable next = awaited.poll();
        next = next == null ? queue.poll() : next;
        if (next != null) {
          next.run();
          // An interrupt was meant for that callback alone.
          Thread.interrupted();
        } else if (current.compareAndSet(this, null) && !isEmpty()) {
          // One came just as this thread was leaving.
          current.compareAndSet(null, this);
        }
      }
    }
  }
}
