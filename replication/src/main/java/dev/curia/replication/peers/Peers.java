package dev.curia.replication.peers;

import dev.curia.replication.model.Member;
import dev.curia.replication.platform.Context;
import dev.curia.replication.wire.Frame;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The other replicas that have been heard from. */
public final class Peers {

  private final Context context;
  private final Map<String, Peer> byName = new HashMap<>();
  private final Map<String, Peer> inOrder = new TreeMap<>();

  public Peers(Context context) {
    this.context = context;
  }

  /** The sender of a frame. A new identity under an old name starts from nothing. */
  public Peer heardFrom(String name, Frame frame) {
    Peer peer = byName.get(name);
    if (peer == null || peer.identity != frame.sender().identity()) {
      peer = new Peer(name, frame.sender().identity());
      byName.put(name, peer);
      inOrder.put(name, peer);
    }
    if (frame.cluster() != 0) {
      peer.cluster = frame.cluster();
    }
    peer.heard(context.nowMicros());
    return peer;
  }

  public @Nullable Peer named(String name) {
    return byName.get(name);
  }

  /** The member itself, and never a replacement that only has its name. */
  public @Nullable Peer of(Member member) {
    Peer peer = byName.get(member.name());
    return peer != null && peer.identity == member.identity() ? peer : null;
  }

  public Collection<Peer> all() {
    return inOrder.values();
  }
}
