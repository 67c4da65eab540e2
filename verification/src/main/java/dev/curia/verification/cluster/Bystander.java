package dev.curia.verification.cluster;

import dev.curia.verification.redis.RespClient;
import dev.curia.verification.redis.RespValue;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** A modest client of each replica, which notes the longest that it has had to wait. */
final class Bystander implements AutoCloseable {
  private static final long PAUSE_NANOS = 5_000_000;

  private final AtomicLong longestNanos = new AtomicLong();
  private final AtomicLong requests = new AtomicLong();
  private final Queue<String> failures = new ConcurrentLinkedQueue<>();
  private final List<Thread> threads = new ArrayList<>();
  private volatile boolean closed;

  Bystander(List<Server> servers) {
    for (Server server : servers) {
      Thread thread = new Thread(() -> watch(server), "bystander of " + server);
      thread.setDaemon(true);
      thread.start();
      threads.add(thread);
    }
  }

  /** A deletion is a write that no limit refuses. */
  private void watch(Server server) {
    try (RespClient client = new RespClient(server.port())) {
      while (!closed) {
        long start = System.nanoTime();
        RespValue reply =
            client.call(requests.incrementAndGet() % 2 == 0 ? "del" : "exists", "of " + server);
        longestNanos.accumulateAndGet(System.nanoTime() - start, Math::max);
        if (reply.type() != ':') {
          failures.add(server + " replied " + reply);
        }
        LockSupport.parkNanos(PAUSE_NANOS);
      }
    } catch (IOException e) {
      failures.add(server + " did not reply: " + e);
    }
  }

  /** The longest wait since the last call. */
  Duration takeLongestWait() {
    return Duration.ofNanos(longestNanos.getAndSet(0));
  }

  long requests() {
    return requests.get();
  }

  List<String> failures() {
    return List.copyOf(failures);
  }

  @Override
  public void close() {
    closed = true;
    Curia.patiently("the bystanders to finish")
        .until(() -> threads.stream().noneMatch(Thread::isAlive));
  }
}
