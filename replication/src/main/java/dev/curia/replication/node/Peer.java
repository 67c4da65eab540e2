package dev.curia.replication.node;

import dev.curia.replication.caesar.Timing;
import org.jspecify.annotations.Nullable;

/** What is known of the process that last spoke under one name: its link, clock and standing. */
final class Peer {
  private static final long MAX_SUSPICION_MICROS = 2_000_000;
  private static final long DISTANCE_WINDOW_MICROS = 3_000_000;
  private static final long NEAR_SHORTEST_MICROS = 1_000;

  /** An answer that took longer says too little about the peer's clock. */
  private static final long MAX_READING_MICROS = 1_000_000;

  final String name;
  final long identity;
  long cluster;
  Signal.@Nullable Greeting greeting;
  Signal.Standing standing = Signal.Standing.BLANK;
  boolean greeted;

  private long life;
  private long itsSentMicros;
  private long itsHeardMicros;

  private boolean connected;
  private boolean silent;
  private long heardMicros;
  private long echoMicros;
  private long leniencyMicros;
  private long roundTripMicros;
  private long shortest = Long.MAX_VALUE;
  private long shortestBefore = Long.MAX_VALUE;
  private long windowEndMicros;

  private boolean hasReading;
  private long clockOffsetMicros;

  Peer(String name, long identity) {
    this.name = name;
    this.identity = identity;
  }

  void heard(long now) {
    if (silent && connected) {
      // It was alive after all.
      leniencyMicros = Math.min(MAX_SUSPICION_MICROS, 2 * suspicionMicros());
    }
    connected = true;
    silent = false;
    heardMicros = now;
  }

  void disconnected() {
    connected = false;
    greeted = false;
  }

  void onHeartbeat(Signal.Heartbeat beat, long ownLife, long now) {
    if (beat.life() != life) {
      life = beat.life();
      greeted = false;
    } else if (beat.sentMicros() <= itsSentMicros) {
      return;
    }
    itsSentMicros = beat.sentMicros();
    itsHeardMicros = now;
    standing = beat.standing();
    if (beat.echoedLife() == ownLife) {
      echoMicros = beat.echoedMicros();
      long trip = Math.max(0, now - beat.echoedMicros() - beat.heldMicros());
      measureLink(trip, now);
      readClock(beat.wallMicros() - now, trip);
    }
  }

  Signal.Heartbeat heartbeat(long ownLife, long now, long wall, Signal.Standing own) {
    return new Signal.Heartbeat(ownLife, now, wall, life, itsSentMicros, now - itsHeardMicros, own);
  }

  private void measureLink(long trip, long now) {
    if (shortest == Long.MAX_VALUE) {
      roundTripMicros = Math.min(trip, MAX_READING_MICROS);
    }
    // One pause must not pass for the usual.
    roundTripMicros += (Math.min(trip, 4 * roundTripMicros + 1_000) - roundTripMicros) / 8;
    if (now >= windowEndMicros) {
      shortestBefore = shortest;
      shortest = trip;
      windowEndMicros = now + DISTANCE_WINDOW_MICROS;
    }
    shortest = Math.min(shortest, trip);
  }

  /**
   * The peer's clock is ahead of the time that it sent by no more than the round trip. A slow
   * answer, as after a freeze, only corrects a reading that lies outside those bounds.
   */
  private void readClock(long leastOffset, long trip) {
    if (trip <= MAX_READING_MICROS && trip <= distanceMicros() + NEAR_SHORTEST_MICROS) {
      hasReading = true;
      clockOffsetMicros = leastOffset + trip / 2;
    } else {
      clockOffsetMicros = Math.max(leastOffset, Math.min(leastOffset + trip, clockOffsetMicros));
    }
  }

  /** Judges the silence. A pause of our own does not count against the peer. */
  void tick(long now, long ownPauseMicros) {
    heardMicros = Math.min(now, heardMicros + ownPauseMicros);
    long restMicros = standing.resting() ? Pace.RESTING_MICROS : 0;
    silent = now - heardMicros > suspicionMicros() + restMicros;
    leniencyMicros -= leniencyMicros / 512;
  }

  /** Whether it is heard, and has lately shown that it hears us. */
  boolean isReachable() {
    return connected
        && !silent
        && echoMicros > 0
        && itsHeardMicros - echoMicros < MAX_SUSPICION_MICROS + roundTripMicros;
  }

  boolean isConnected() {
    return connected;
  }

  long distanceMicros() {
    return shortest == Long.MAX_VALUE ? 0 : Math.min(shortest, shortestBefore);
  }

  long roundTripMicros() {
    return roundTripMicros;
  }

  boolean hasReading() {
    return hasReading;
  }

  /** Its wall clock, carried forward by our monotonic one. */
  long wallMicros(long now) {
    return now + clockOffsetMicros;
  }

  private long suspicionMicros() {
    return Math.max(Math.max(Timing.MIN_SUSPICION_MICROS, 4 * roundTripMicros), leniencyMicros);
  }
}
