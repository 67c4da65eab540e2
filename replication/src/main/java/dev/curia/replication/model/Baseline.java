package dev.curia.replication.model;

import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;

/**
 * The memory as of the last barrier. Every batch is ordered against every barrier, so it finds the
 * same baseline on each replica, whatever else has run there.
 *
 * @param capacity the cluster's
 * @param usedBytes what the data took
 */
public record Baseline(Capacity capacity, long usedBytes) {
  public static final Baseline NONE = new Baseline(Capacity.UNLIMITED, 0);

  /** What each voter's batches may add, in all, until the next barrier. */
  public long shareBytes(Epoch epoch) {
    return Math.max(0, capacity.growthLimitBytes() - usedBytes) / epoch.members().size();
  }

  void encode(Encoder out) {
    capacity.encode(out);
    out.int64(usedBytes);
  }

  static Baseline decode(Decoder in) {
    return new Baseline(Capacity.decode(in), in.int64());
  }
}
