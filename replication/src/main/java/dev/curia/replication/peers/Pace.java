package dev.curia.replication.peers;

/**
 * Says when the timers run. A replica with nothing to do runs them less often, and tells its peers
 * so. It has no undecided command then, so suspecting it later delays nobody.
 */
public final class Pace {
  public static final long BUSY_MICROS = 10_000;
  public static final long RESTING_MICROS = 200_000;

  /** While a timer is about to fall due, or a peer of version 1 expects no longer a silence. */
  private static final long SHORT_REST_MICROS = 50_000;

  private static final long CALM_MICROS = 1_000_000;

  private long lastTickMicros;
  private long nextTickMicros;
  private long busyMicros;
  private boolean resting;
  private long intervalMicros = BUSY_MICROS;

  public Pace(long now) {
    lastTickMicros = now;
    busyMicros = now;
  }

  /** Notes work in hand. The end of a rest is announced at once. */
  public void busy(long now) {
    busyMicros = now;
    if (resting) {
      hurry();
    }
  }

  public void hurry() {
    nextTickMicros = 0;
  }

  /** Starts a tick, and gives how late it is. */
  public long tick(long now, boolean mayRestLong) {
    long lateMicros = Math.max(0, now - lastTickMicros - intervalMicros);
    resting = now - busyMicros > CALM_MICROS;
    intervalMicros = !resting ? BUSY_MICROS : mayRestLong ? RESTING_MICROS : SHORT_REST_MICROS;

    lastTickMicros = now;
    nextTickMicros = now + intervalMicros;
    return lateMicros;
  }

  public long nextTickMicros() {
    return nextTickMicros;
  }

  public boolean isResting() {
    return resting;
  }
}
