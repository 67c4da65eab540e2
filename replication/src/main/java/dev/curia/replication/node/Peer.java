package dev.curia.replication.node;

import dev.curia.replication.caesar.Timing;
import dev.curia.replication.machine.Version;
import org.jspecify.annotations.Nullable;

/** What is known of the process that last spoke under one name: its link, clock and standing. */
final class Peer {
  private static final long MAX_SUSPICION_MICROS = 2_000_000;
  private static final long MAX_QUEUEING_MICROS = 500_000;
  private static final long DISTANCE_WINDOW_MICROS = 3_000_000;
  private static final long NEAR_SHORTEST_MICROS = 1_000;

  /** An answer that took longer says too little about the peer's clock. */
  private static final long MAX_READING_MICROS = 1_000_000;

  /** A lag falls to about a third in this time, so that answers have time to follow the data. */
  private static final long LAG_DECAY_MICROS = 300_000;

  private static final long MAX_GAP_MICROS = 200_000;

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

  private long tickMicros;
  private long silentMicros;
  private long receivingSinceMicros;
  private long receivedMicros;
  private long itsLagMicros;
  private long lagMicros;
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

  /** A part of a long frame has come. */
  void receiving(long now) {
    heard(now);
    if (now - receivedMicros > MAX_GAP_MICROS) {
      receivingSinceMicros = now;
    }
    receivedMicros = now;
  }

  /** A frame that kept its place in the link's queue has come whole. */
  void received() {
    receivedMicros = 0;
  }

  private long receivingMicros(long now) {
    return receivedMicros == 0 || now - receivedMicros > MAX_GAP_MICROS
        ? 0
        : now - receivingSinceMicros;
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
    itsLagMicros = beat.lagMicros();
    if (beat.echoedLife() == ownLife) {
      echoMicros = beat.echoedMicros();
      long trip = Math.max(0, now - beat.echoedMicros() - beat.heldMicros());
      measureLink(trip, now);
      readClock(beat.wallMicros() - now, trip);
    }
  }

  Signal.Heartbeat heartbeat(Context context, Signal.Standing own, LogMark heard) {
    long now = context.nowMicros();
    return new Signal.Heartbeat(
        context.life(),
        now,
        context.platform().clock().wallMicros(),
        life,
        itsSentMicros,
        now - itsHeardMicros,
        own,
        heard,
        Math.max(context.platform().network().queuedMicros(name), receivingMicros(now)));
  }

  private void measureLink(long trip, long now) {
    if (shortest == Long.MAX_VALUE) {
      roundTripMicros = Math.min(trip, MAX_READING_MICROS);
    }
    // One pause must not pass for the usual.
    roundTripMicros += (Math.min(trip, 4 * roundTripMicros + 1_000) - roundTripMicros) / 8;
    // Nor may a fault that is over.
    roundTripMicros =
        Math.min(
            roundTripMicros,
            Math.max(4 * trip + Timing.MIN_SUSPICION_MICROS / 4, roundTripMicros / 2));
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
  void tick(long now, long ownPauseMicros, long queuedMicros) {
    heardMicros = Math.min(now, heardMicros + ownPauseMicros);
    long restMicros = standing.resting() ? Pace.RESTING_MICROS : 0;
    silent = now - heardMicros > suspicionMicros() + restMicros;
    leniencyMicros -= leniencyMicros / 512;
    measureLag(now, Math.max(queuedMicros, Math.max(itsLagMicros, receivingMicros(now))));
  }

  /** What waited while the link was dead says nothing of how fast it is. */
  private void measureLag(long now, long waitedMicros) {
    if (silent || !connected || tickMicros == 0) {
      silentMicros = now;
    }
    long decayed = lagMicros * LAG_DECAY_MICROS / (LAG_DECAY_MICROS + now - tickMicros);
    lagMicros = Math.min(now - silentMicros, Math.max(decayed, waitedMicros));
    tickMicros = now;
  }

  /** Whether it has answered a heartbeat of this process. */
  boolean hasAnswered() {
    return echoMicros > 0;
  }

  /** Whether it is heard, and has lately shown that it hears us. */
  boolean isReachable() {
    return connected
        && !silent
        && hasAnswered()
        && itsHeardMicros - echoMicros < MAX_SUSPICION_MICROS + roundTripMicros + itsLagMicros;
  }

  boolean isConnected() {
    return connected;
  }

  long distanceMicros() {
    return shortest == Long.MAX_VALUE ? 0 : Math.min(shortest, shortestBefore);
  }

  /** What a question and its answer take now. Heartbeats pass large values, and they do not. */
  long roundTripMicros() {
    return roundTripMicros + lagMicros;
  }

  long lagMicros() {
    return lagMicros;
  }

  Version supports() {
    return greeting == null ? Version.UNKNOWN : greeting.supports();
  }

  boolean hasReading() {
    return hasReading;
  }

  /** Its wall clock, carried forward by our monotonic one. */
  long wallMicros(long now) {
    return now + clockOffsetMicros;
  }

  /** A peer that dies just after a fault leaves a long round trip that nothing would correct. */
  private long suspicionMicros() {
    long trips = Math.min(4 * roundTripMicros, 4 * distanceMicros() + MAX_QUEUEING_MICROS);
    return Math.min(
        MAX_SUSPICION_MICROS,
        Math.max(Math.max(Timing.MIN_SUSPICION_MICROS, trips), leniencyMicros));
  }
}
