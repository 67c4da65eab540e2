package dev.curia.replication.peers;

import dev.curia.replication.model.Epoch;
import dev.curia.replication.model.Member;
import dev.curia.replication.platform.Context;
import dev.curia.replication.store.Moment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the time by the members' wall clocks, of which any minority may be wrong.
 *
 * <p>With three readings both bounds are the middle one. With two that are a minute apart, either
 * may be the right one, so the time is somewhere between them. A lease that is counted from the
 * later bound and ends by the earlier can then last too long, but not too short.
 *
 * <p>A silent replica's last reading does not count. It would be carried forward by this machine's
 * own clock, so a virtual machine that was paused would outvote its one right peer.
 */
public final class ClusterClock {
  private final Context context;
  private final Peers peers;

  public ClusterClock(Context context, Peers peers) {
    this.context = context;
    this.peers = peers;
  }

  /** The time, or null until a majority's clocks have been read. */
  public @Nullable Moment read(Epoch epoch) {
    long now = context.nowMicros();
    int size = epoch.members().size();
    long[] readings = new long[size];
    int count = 0;
    for (Member member : epoch.members()) {
      // A replica that is being rebuilt has no vote, but its clock is as good as ever.
      Peer peer = peers.named(member.name());
      if (member.name().equals(context.name())) {
        readings[count++] = Math.max(0, context.platform().clock().wallMicros());
      } else if (peer != null && peer.hasReading() && peer.isReachable()) {
        readings[count++] = Math.max(0, peer.wallMicros(now));
      }
    }
    int majority = size / 2 + 1;
    if (count < majority) {
      return null;
    }
    Arrays.sort(readings, 0, count);
    return new Moment(
        readings[count - majority], readings[majority - 1], epoch.version().machine());
  }
}
