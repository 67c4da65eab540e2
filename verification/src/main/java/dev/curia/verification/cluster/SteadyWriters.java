package dev.curia.verification.cluster;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import redis.clients.jedis.Jedis;

/**
 * Writes at one replica at a steady rate, none of which may fail. They come over many connections,
 * since the requests of one would travel together, in one batch for each round trip.
 */
final class SteadyWriters implements AutoCloseable {
  private static final int WRITES_PER_SECOND_EACH = 4;
  private static final long PERIOD_NANOS = Duration.ofSeconds(1).toNanos() / WRITES_PER_SECOND_EACH;

  private final List<CompletableFuture<Void>> clients = new ArrayList<>();
  private final AtomicLong acknowledged = new AtomicLong();
  private final long startNanos = System.nanoTime();
  private final Server server;
  private volatile boolean stopping;

  SteadyWriters(Server server, String key, int writesPerSecond) {
    this.server = server;
    int count = writesPerSecond / WRITES_PER_SECOND_EACH;
    for (int i = 0; i < count; i++) {
      long firstNanos = startNanos + i * PERIOD_NANOS / count;
      clients.add(
          CompletableFuture.runAsync(() -> write(key, firstNanos), Thread.ofPlatform()::start));
    }
  }

  /** Waits until this many more writes have succeeded. */
  void awaitProgress(int writes) {
    long goal = acknowledged.get() + writes;
    Curia.patiently("writes at " + server + "; see " + server.logFile())
        .until(() -> {
          clients.stream().filter(CompletableFuture::isDone).forEach(CompletableFuture::join);
          return acknowledged.get() >= goal;
        });
  }

  /** The rate reached so far, which a busy machine may keep below the one asked for. */
  long writesPerSecond() {
    return Math.round(acknowledged.get() * 1e9 / (System.nanoTime() - startNanos));
  }

  /** Stops the clients, and fails if any write did. */
  void verify() {
    close();
    clients.forEach(CompletableFuture::join);
  }

  @Override
  public void close() {
    stopping = true;
  }

  private void write(String key, long firstNanos) {
    try (Jedis jedis = server.connect()) {
      for (long dueNanos = firstNanos; !stopping; dueNanos += PERIOD_NANOS) {
        LockSupport.parkNanos(dueNanos - System.nanoTime());
        jedis.incr(key);
        acknowledged.incrementAndGet();
      }
    }
  }
}
