package dev.curia.benchmarks;

import java.util.Locale;

/** Writes every 10 ms whatever is in flight, and finds the longest gap between two successes. */
final class Probe implements Driver.Replies {
  private static final long INTERVAL_NANOS = 10_000_000;
  private static final long OUTAGE_NANOS = 100_000_000;
  private static final int STEADY_WRITES = 100;
  private static final int RECOVERED_WRITES = 300;

  private long successes;
  private long errors;
  private long lastSuccessNanos;
  private long gapNanos;
  private long successesAtOutage;

  /** Prints STEADY when the fault is due, and gives a line of JSON once that is over. */
  String run(Driver driver, double seconds) throws Exception {
    long end = System.nanoTime() + (long) (seconds * 1e9);
    long next = 0;
    for (int slot = 0; System.nanoTime() < end && !hasRecovered(); driver.poll()) {
      if (System.nanoTime() >= next) {
        driver.send(slot++, Operation.PROBE, 0);
        next = System.nanoTime() + INTERVAL_NANOS;
      }
    }
    return report();
  }

  @Override
  public synchronized void done(int slot, boolean succeeded) {
    long now = System.nanoTime();
    if (!succeeded) {
      errors++;
      return;
    }
    if (++successes == STEADY_WRITES) {
      System.out.println("STEADY");
    } else if (successes > STEADY_WRITES) {
      gapNanos = Math.max(gapNanos, now - lastSuccessNanos);
    }
    if (gapNanos > OUTAGE_NANOS && successesAtOutage == 0) {
      successesAtOutage = successes;
    }
    lastSuccessNanos = now;
  }

  private synchronized boolean hasRecovered() {
    return successesAtOutage > 0 && successes > successesAtOutage + RECOVERED_WRITES;
  }

  private synchronized String report() {
    return String.format(
        Locale.ROOT,
        "{\"gap_ms\":%.0f,\"ok\":%d,\"err\":%d,\"since_last_ack_ms\":%.0f}",
        gapNanos / 1e6,
        successes,
        errors,
        (System.nanoTime() - lastSuccessNanos) / 1e6);
  }
}
