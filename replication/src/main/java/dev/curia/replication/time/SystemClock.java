package dev.curia.replication.time;

import dev.curia.replication.platform.Platform;
import java.time.Instant;

/** This machine's clocks. */
public enum SystemClock implements Platform.Clock {
  INSTANCE;

  private static final long ORIGIN_NANOS = System.nanoTime() - 1_000_000_000;

  @Override
  public long monotonicMicros() {
    return (System.nanoTime() - ORIGIN_NANOS) / 1_000;
  }

  @Override
  public long wallMicros() {
    Instant now = Instant.now();
    return now.getEpochSecond() * 1_000_000 + now.getNano() / 1_000;
  }
}
