package dev.curia.cli.bench;

/** When things happen in a run. Times count from its start. */
final class Schedule {
  private static final double SECOND_NANOS = 1e9;

  private final double gapNanos;
  private final long measuredFromNanos;
  private final long originNanos = System.nanoTime();
  private volatile long endNanos;

  Schedule(Load load) {
    gapNanos = SECOND_NANOS / (double) load.rate();
    measuredFromNanos = (long) (load.warmUpSeconds() * SECOND_NANOS);
    endNanos = measuredFromNanos + (long) (load.seconds() * SECOND_NANOS);
  }

  long nowNanos() {
    return System.nanoTime() - originNanos;
  }

  long endNanos() {
    return endNanos;
  }

  boolean isWarm(long nanos) {
    return nanos >= measuredFromNanos;
  }

  void endNow() {
    endNanos = Math.min(endNanos, nowNanos());
  }

  double measuredSeconds() {
    return Math.max(0, endNanos - measuredFromNanos) / SECOND_NANOS;
  }

  /** In an open loop, when the operation with this number is to start. */
  long dueNanos(long operation) {
    return (long) (operation * gapNanos);
  }

  /** In an open loop, how many operations are due by now. */
  long dueCount() {
    return 1 + (long) (Math.min(nowNanos(), endNanos - 1) / gapNanos);
  }
}
