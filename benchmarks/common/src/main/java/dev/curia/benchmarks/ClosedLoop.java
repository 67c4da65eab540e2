package dev.curia.benchmarks;

import java.io.IOException;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.HdrHistogram.Histogram;

/** One step of load: so many requests are in flight, and each reply starts the next. */
final class ClosedLoop implements Driver.Replies {
  private static final long DRAIN_NANOS = 20_000_000_000L;

  private final Driver driver;
  private final Operation operation;
  private final long[] sentNanos;
  private final Histogram micros = new Histogram(3);
  private final SplittableRandom random = new SplittableRandom();
  private final AtomicInteger inFlight = new AtomicInteger();
  private volatile boolean isRunning = true;
  private long errors;
  private int created;

  ClosedLoop(Driver driver, Operation operation, int inFlight) {
    this.driver = driver;
    this.operation = operation;
    this.sentNanos = new long[inFlight];
  }

  /** Runs for this long, or until every key is created, and gives a line of JSON. */
  String run(String label, double seconds) throws Exception {
    Usage before = Usage.now();
    long start = System.nanoTime();
    long end = start + (long) (seconds * 1e9);
    synchronized (this) {
      inFlight.set(sentNanos.length);
      for (int slot = 0; slot < sentNanos.length; slot++) {
        send(slot, System.nanoTime());
      }
    }
    pollUntil(end);
    isRunning = false;
    pollUntil(end + DRAIN_NANOS);
    if (inFlight.get() > 0) {
      throw new IllegalStateException(inFlight + " requests got no reply");
    }
    return report(label, (System.nanoTime() - start) / 1e9, before, Usage.now());
  }

  private void pollUntil(long nanos) throws Exception {
    while (inFlight.get() > 0 && System.nanoTime() < nanos) {
      driver.poll();
    }
  }

  private void send(int slot, long now) {
    sentNanos[slot] = now;
    driver.send(
        slot, operation, operation == Operation.CREATE ? created++ : random.nextInt(Data.KEYS));
  }

  @Override
  public synchronized void done(int slot, boolean succeeded) {
    long now = System.nanoTime();
    if (succeeded) {
      micros.recordValue((now - sentNanos[slot]) / 1000);
    } else {
      errors++;
    }
    if (isRunning && created < Data.KEYS) {
      send(slot, now);
    } else {
      inFlight.decrementAndGet();
    }
  }

  private synchronized String report(String label, double seconds, Usage before, Usage after)
      throws IOException {
    return String.format(
        Locale.ROOT,
        "{\"label\":\"%s\",\"op\":\"%c\",\"in_flight\":%d,\"per_s\":%.0f,\"p50_ms\":%.3f,"
            + "\"p99_ms\":%.3f,\"errors\":%d,\"server_cpu\":%.0f,\"client_cpu\":%.0f,"
            + "\"idle_cpu\":%.0f,\"stolen_cpu\":%.0f,\"rss_mib\":%d}",
        label,
        operation.letter,
        sentNanos.length,
        micros.getTotalCount() / seconds,
        micros.getValueAtPercentile(50) / 1000.0,
        micros.getValueAtPercentile(99) / 1000.0,
        errors,
        (after.servers() - before.servers()) / seconds,
        (after.client() - before.client()) / seconds,
        (after.idle() - before.idle()) / seconds,
        (after.stolen() - before.stolen()) / seconds,
        Usage.residentMib());
  }
}
