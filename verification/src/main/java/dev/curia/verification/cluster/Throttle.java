package dev.curia.verification.cluster;

import java.util.concurrent.TimeUnit;

/** The bandwidth of one direction of a link, which all its connections share. */
final class Throttle {
  /** A sleep that lasted too long is made up for, up to this much. */
  private static final long SLACK_NANOS = 5_000_000;

  private volatile long bitsPerSecond;
  private long freeNanos = System.nanoTime();

  void limit(long bitsPerSecond) {
    this.bitsPerSecond = bitsPerSecond;
  }

  boolean isLimited() {
    return bitsPerSecond > 0;
  }

  /** Waits for as long as the wire takes to carry this many more bytes. */
  void carry(int bytes) throws InterruptedException {
    if (isLimited()) {
      TimeUnit.NANOSECONDS.sleep(reserve(bytes) - System.nanoTime());
    }
  }

  private synchronized long reserve(int bytes) {
    long start = Math.max(freeNanos, System.nanoTime() - SLACK_NANOS);
    freeNanos = start + TimeUnit.SECONDS.toNanos(bytes) * Byte.SIZE / bitsPerSecond;
    return freeNanos;
  }
}
