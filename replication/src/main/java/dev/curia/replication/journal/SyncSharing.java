package dev.curia.replication.journal;

/**
 * Lets the votes on several proposers' batches share one sync.
 *
 * <p>Say that a, b and c each answer their clients at the same moment, and so each gets new
 * requests at about the same moment. If a syncs its own vote at once, b's proposal comes just after
 * that sync has begun, and waits for it and then for a second one. So a sync is put off, for about
 * as long as it takes, until all that had votes in the last two have one in this.
 *
 * <p>Proposers that are not in step would only be delayed. Each further wait in vain doubles the
 * number of syncs that start without one.
 */
final class SyncSharing {
  /** It takes a wait or two in vain to bring replicas into step. */
  private static final int FREE_MISSES = 3;

  private static final int MAX_MISSES = 11;

  /** Votes that are more syncs' time ago than this say nothing about the next. */
  private static final int RECENT_SYNCS = 8;

  /**
   * A wait in vain can last a millisecond, by the host's timers, which a quick sync never repays.
   */
  private static final long MIN_SYNC_MICROS = 400;

  // Sets of proposers: those with a vote in the next group, in the last one and in the one before.
  private int present;
  private int last;
  private int beforeLast;

  private long lastStartMicros;

  /** When the wait that is going on ends, or 0. */
  private long untilMicros;

  private int unshared;
  private int misses;

  void voted(int proposer) {
    present |= 1 << proposer;
  }

  /** Whether a sync that could start now should wait for more votes. */
  boolean waits(long nowMicros, long syncMicros) {
    boolean isMissingSome = ((last | beforeLast) & ~present) != 0;
    if (untilMicros == 0) {
      boolean isRecent = nowMicros - lastStartMicros < RECENT_SYNCS * syncMicros;
      if (present != 0
          && isMissingSome
          && isRecent
          && syncMicros >= MIN_SYNC_MICROS
          && unshared == 0) {
        untilMicros = nowMicros + syncMicros * 5 / 4;
      }
      return untilMicros != 0;
    } else if (isMissingSome && nowMicros < untilMicros) {
      return true;
    }
    misses = isMissingSome ? Math.min(MAX_MISSES, misses + 1) : Math.max(0, misses - 1);
    unshared = isMissingSome && misses > FREE_MISSES ? 1 << (misses - FREE_MISSES) : 0;
    untilMicros = 0;
    return false;
  }

  void started(long nowMicros) {
    if (present != 0) {
      beforeLast = last;
      last = present;
      present = 0;
      lastStartMicros = nowMicros;
      unshared = Math.max(0, unshared - 1);
    }
  }

  long nextWakeMicros() {
    return untilMicros == 0 ? Long.MAX_VALUE : untilMicros;
  }
}
