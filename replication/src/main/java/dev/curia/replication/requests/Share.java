package dev.curia.replication.requests;

import dev.curia.replication.apply.Quota;
import dev.curia.replication.model.Baseline;
import dev.curia.replication.model.Capacity;
import dev.curia.replication.model.Epoch;
import dev.curia.replication.model.Member;
import dev.curia.replication.model.Stamp;
import dev.curia.replication.peers.Peer;
import dev.curia.replication.peers.Peers;
import dev.curia.replication.platform.Context;
import dev.curia.replication.store.Moment;
import dev.curia.replication.wire.PeerMessage;
import org.jspecify.annotations.Nullable;

/**
 * This replica's share of the room that the last barrier left, which it hands out to its batches.
 *
 * <p>A batch carries a fraction and not bytes, since other barriers may run before it does. What is
 * handed out and what has been used never come to more than the whole. So however far behind a
 * replica is, all batches together cannot pass the limit.
 */
public final class Share {
  /** Stands for a batch that has to be a barrier, and so takes no part. */
  static final int NONE = -1;

  private static final int DIVISOR = 8;
  private static final int LONG_LINK_DIVISOR = 128;

  /** A batch gets at least this for each of its bytes, so that few commands run short. */
  private static final int BYTES_PER_BYTE = 16;

  private static final int LEAST_BYTES = 64 << 10;

  /** A command that runs short among others that stay together cannot be tried again. */
  private static final int GROUP_FACTOR = 64;

  private final Context context;
  private final Peers peers;
  private final Quota quota;
  private long partsOut;
  private long spentBytes;

  /**
   * False until a barrier of its own has run, since an earlier incarnation may have used it all.
   */
  private boolean isKnown;

  public Share(Context context, Peers peers, Quota quota) {
    this.context = context;
    this.peers = peers;
    this.quota = quota;
  }

  /** The cluster's capacity. A member that is away may be the smallest, so it then only falls. */
  public Capacity capacity(Epoch epoch) {
    Capacity least = context.settings().capacity();
    for (Member member : epoch.members()) {
      least = least.min(capacityOf(member.name()));
    }
    for (Member member : epoch.invited()) {
      least = least.min(capacityOf(member.name()));
    }
    return least;
  }

  private Capacity capacityOf(String name) {
    if (name.equals(context.name())) {
      return context.settings().capacity();
    }
    PeerMessage.PeerInfo info = infoOf(name);
    return info == null ? quota.baseline().capacity() : info.capacity();
  }

  private PeerMessage.@Nullable PeerInfo infoOf(String name) {
    Peer peer = peers.named(name);
    return peer != null && peer.isReachable() ? peer.info : null;
  }

  Stamp stamp(Epoch epoch, Moment time, int parts) {
    Capacity capacity = capacity(epoch);
    boolean mayRaise =
        !capacity.equals(quota.baseline().capacity())
            && epoch.names().stream()
                .allMatch(name -> name.equals(context.name()) || infoOf(name) != null);
    return new Stamp(time, capacity, mayRaise, Math.max(0, parts));
  }

  /** Hands out parts for a batch, or gives {@link #NONE}. */
  int take(Epoch epoch, Proposal<?> batch, boolean onLongLinks) {
    Baseline baseline = quota.baseline();
    if (epoch.version().curia() == 1) {
      return 0;
    } else if (!capacity(epoch).equals(baseline.capacity())
        || (!isKnown && !baseline.capacity().equals(Capacity.UNLIMITED))) {
      return NONE;
    }
    long least = Math.min(LEAST_BYTES, baseline.capacity().dataBytes() / 256);
    long wanted =
        least * (batch.hasGroups() ? GROUP_FACTOR : 1) + (long) BYTES_PER_BYTE * batch.bytes.length;
    double partsPerByte = (double) Stamp.WHOLE / Math.max(1, baseline.shareBytes(epoch));
    double left = Stamp.WHOLE - partsOut - Math.ceil(spentBytes * partsPerByte);
    double parts =
        Math.max(
            Math.ceil(wanted * partsPerByte), left / (onLongLinks ? LONG_LINK_DIVISOR : DIVISOR));
    if (parts > left) {
      return NONE;
    }
    partsOut += (int) parts;
    return (int) parts;
  }

  /** A batch has run, or never will here. */
  void giveBack(int parts) {
    partsOut -= Math.max(0, parts);
  }

  /** A batch of this replica's that is no barrier has changed the data by so much. */
  public void spend(long bytes) {
    spentBytes += Math.max(0, bytes);
  }

  /** A barrier has run, which was proposed in this incarnation if it is known. */
  public void renew(boolean known) {
    spentBytes = 0;
    isKnown |= known;
  }

  /** Makes the next batch a barrier. */
  public void forget() {
    isKnown = false;
  }
}
