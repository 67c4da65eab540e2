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

  private final Context context;
  private final Map<String, Peer> byName = new HashMap<>();
  private final Map<String, Peer> inOrder = new TreeMap<>();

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
      Member member = epoch.members().get(index);
      Peer peer = of(member);
      if (member.identity() == context.identity()) {
        readings[index] = Math.max(0, context.platform().clock().wallMicros());
      } else {
        readings[index] = peer != null && peer.hasReading() ? peer.wallMicros(now) : NO_TIME;
      }
    }
    Arrays.sort(readings);
    return readings[(size - 1) / 2];
  }
}
