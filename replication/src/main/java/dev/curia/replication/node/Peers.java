package dev.curia.replication.node;

import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The other replicas that have been heard from, and the clock that they make up with this one. */
final class Peers {
  /** The cluster clock before a majority's clocks have been read. */
  static final long NO_TIME = -1;

  private static final long MAX_DOUBT_MICROS = 1_000_000;

  /** How long after meeting a peer to wait for the readings that would settle a doubt. */
  private static final long PATIENCE_MICROS = 2_000_000;

  private final Context context;
  private final Map<String, Peer> byName = new HashMap<>();
  private final Map<String, Peer> inOrder = new TreeMap<>();
  private long patienceEndMicros;
  private boolean wasSure;
  private long sureOffsetMicros;

  Peers(Context context) {
    this.context = context;
  }

  /** The sender of a frame. A new identity under an old name starts from nothing. */
  Peer heardFrom(String name, Frame frame) {
    Peer peer = byName.get(name);
    if (peer == null || peer.identity != frame.identity()) {
      peer = new Peer(name, frame.identity());
      byName.put(name, peer);
      inOrder.put(name, peer);
      patienceEndMicros = context.nowMicros() + PATIENCE_MICROS;
    }
    if (frame.cluster() != 0) {
      peer.cluster = frame.cluster();
    }
    peer.heard(context.nowMicros());
    return peer;
  }

  @Nullable Peer named(String name) {
    return byName.get(name);
  }

  /** The member itself, and never a replacement that only has its name. */
  @Nullable Peer of(Member member) {
    Peer peer = byName.get(member.name());
    return peer != null && peer.identity == member.identity() ? peer : null;
  }

  Collection<Peer> all() {
    return inOrder.values();
  }

  /** The time that a majority has reached, which a minority of wrong clocks cannot move far. */
  long clusterMicros(Epoch epoch) {
    long now = context.nowMicros();
    int size = epoch.members().size();
    long[] readings = new long[size];
    for (int index = 0; index < size; index++) {
      // A replica that is being rebuilt has no vote, but its clock is as good as ever.
      String name = epoch.members().get(index).name();
      Peer peer = named(name);
      if (name.equals(context.name())) {
        readings[index] = Math.max(0, context.platform().clock().wallMicros());
      } else {
        readings[index] = peer != null && peer.hasReading() ? peer.wallMicros(now) : NO_TIME;
      }
    }
    Arrays.sort(readings);
    int middle = (size - 1) / 2;
    if (readings[middle] == NO_TIME) {
      return NO_TIME;
    }
    int missing = 0;
    while (readings[missing] == NO_TIME) {
      missing++;
    }
    long median = readings[(missing + size - 1) / 2];
    return choose(readings[middle], median, readings[middle + missing], now);
  }

  /**
   * The missing readings could put the time anywhere from the earliest to the latest. If those are
   * far apart, one is wrong, and a time that is too early would cut short every lock granted at it.
   */
  private long choose(long earliest, long median, long latest, long now) {
    if (latest - earliest <= MAX_DOUBT_MICROS) {
      sureOffsetMicros = earliest - now;
      wasSure = true;
      return earliest;
    } else if (wasSure) {
      return Math.max(earliest, Math.min(latest, now + sureOffsetMicros));
    }
    return now < patienceEndMicros ? NO_TIME : median;
  }
}
