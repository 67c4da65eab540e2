package dev.curia.replication.peers;

import dev.curia.replication.caesar.Timing;
import dev.curia.replication.machine.Version;
import dev.curia.replication.model.LogMark;
import dev.curia.replication.platform.Context;
import dev.curia.replication.wire.PeerMessage;
import org.jspecify.annotations.Nullable;

/** What is known of the process that last spoke under one name: its link, clock and epoch. */
public final class Peer {
  private static final long MAX_SUSPICION_MICROS = 2_000_000;
  private static final long MAX_QUEUEING_MICROS = 500_000;
  private static final long DISTANCE_WINDOW_MICROS = 3_000_000;
  private static final long NEAR_SHORTEST_MICROS = 1_000;

  /** An answer that took longer says too little about the peer's clock. */
  private static final long MAX_READING_MICROS = 1_000_000;

  /** A lag falls to about a third in this time, so that answers have time to follow the data. */
  private static final long LAG_DECAY_MICROS = 300_000;

  private static final long MAX_GAP_MICROS = 200_000;

  public final String name;
  public final long identity;
  public long cluster;
  public PeerMessage.@Nullable PeerInfo info;
  public PeerMessage.EpochStatus epochStatus = PeerMessage.EpochStatus.BLANK;
  public boolean greeted;
  public PeerMessage.Placement placement = PeerMessage.Placement.NONE;

  private long incarnation;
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

  public Peer(String name, long identity) {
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
  public void receiving(long now) {
    heard(now);
    if (now - receivedMicros > MAX_GAP_MICROS) {
      receivingSinceMicros = now;
    }
    receivedMicros = now;
  }

  /** A frame that kept its place in the link's queue has come whole. */
  public void received() {
    receivedMicros = 0;
  }

  private long receivingMicros(long now) {
    return receivedMicros == 0 || now - receivedMicros > MAX_GAP_MICROS
        ? 0
        : now - receivingSinceMicros;
  }

  public void disconnected() {
    connected = false;
    greeted = false;
  }

  public void onHeartbeat(PeerMessage.Heartbeat beat, long ownIncarnation, long now) {
    if (beat.incarnation() != incarnation) {
      incarnation = beat.incarnation();
      greeted = false;
    } else if (beat.sentMicros() <= itsSentMicros) {
      return;
    }
    itsSentMicros = beat.sentMicros();
    itsHeardMicros = now;
    epochStatus = beat.epochStatus();
    itsLagMicros = beat.lagMicros();
    if (beat.echoedIncarnation() == ownIncarnation) {
      echoMicros = beat.echoedMicros();
      long trip = Math.max(0, now - beat.echoedMicros() - beat.heldMicros());
      measureLink(trip, now);
      readClock(beat.wallMicros() - now, trip);
    }
  }

  public PeerMessage.Heartbeat heartbeat(
      Context context, PeerMessage.EpochStatus own, LogMark heard) {
    long now = context.nowMicros();
    return new PeerMessage.Heartbeat(
        context.incarnation(),
        now,
        context.platform().clock().wallMicros(),
        incarnation,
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
  public void tick(long now, long ownPauseMicros, long queuedMicros) {
    heardMicros = Math.min(now, heardMicros + ownPauseMicros);
    long restMicros = epochStatus.resting() ? Pace.RESTING_MICROS : 0;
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
  public boolean isReachable() {
    return connected
        && !silent
        && hasAnswered()
        && itsHeardMicros - echoMicros < MAX_SUSPICION_MICROS + roundTripMicros + itsLagMicros;
  }

  public long incarnation() {
    return incarnation;
  }

  public boolean isConnected() {
    return connected;
  }

  public long distanceMicros() {
    return shortest == Long.MAX_VALUE ? 0 : Math.min(shortest, shortestBefore);
  }

  /** What a question and its answer take now. Heartbeats pass large values, and they do not. */
  public long roundTripMicros() {
    return roundTripMicros + lagMicros;
  }

  public long lagMicros() {
    return lagMicros;
  }

  public Version supports() {
    return info == null ? Version.UNKNOWN : info.supports();
  }

  public boolean hasReading() {
    return hasReading;
  }

  /** Its wall clock, carried forward by our monotonic one. */
  public long wallMicros(long now) {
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
