package dev.curia.replication.caesar.model;

import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;

/**
 * The point in the order at which a checkpoint stands.
 *
 * @param barrier the command that had just run, which writes every key; none at an epoch's start
 * @param time its decided time, above which everything later is ordered
 * @param ids every command that had run or was a NOOP by then, the barrier included
 */
public record Horizon(long barrier, long time, IdSet ids) {
  /** The start of an epoch whose commands must lie above this time. */
  public static Horizon start(long time) {
    return new Horizon(Ids.NONE, time, IdSet.EMPTY);
  }

  /** This point, with further ids that are known to be NOOPs or below it. */
  public Horizon with(IdSet more) {
    return new Horizon(barrier, time, ids.union(more));
  }

  /** Writes the horizon. */
  public void encode(Encoder out) {
    ids.encode(out.int64(barrier).int64(time));
  }

  /** Reads a horizon. */
  public static Horizon decode(Decoder in) {
    return new Horizon(in.int64(), in.int64(), IdSet.decode(in));
  }
}
