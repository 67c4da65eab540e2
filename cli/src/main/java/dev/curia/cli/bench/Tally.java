package dev.curia.cli.bench;

import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** What became of the operations at one server, or at all. */
final class Tally {
  private static final int SIGNIFICANT_DIGITS = 3;

  final Histogram latencyNanos = new Histogram(SIGNIFICANT_DIGITS);

  /** Those that were answered within the measured time. Later ones count for latency alone. */
  long completed;

  long failed;
  @Nullable String firstFailure;

  void fail(long count, String why) {
    failed += count;
    if (firstFailure == null) {
      firstFailure = why;
    }
  }

  void add(Tally other) {
    latencyNanos.add(other.latencyNanos);
    completed += other.completed;
    failed += other.failed;
  }
}
