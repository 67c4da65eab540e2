package dev.curia.replication.node;

import dev.curia.replication.caesar.Horizon;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;

/**
 * The header of a checkpoint.
 *
 * @param epoch the epoch that it belongs to
 * @param horizon its place in that epoch
 * @param reserved the end of this replica's reserved seqs
 * @param logStart the first segment of this replica's log that is needed beside it
 * @param baseline the memory at its last barrier; from version 2 on
 */
record Checkpoint(Epoch epoch, Horizon horizon, long reserved, long logStart, Baseline baseline) {
  static final String FILE = "checkpoint";

  /** This replica's header for a state at this horizon, in its present epoch. */
  static Checkpoint within(EpochRun run, Horizon horizon, Baseline baseline, Journal journal) {
    long logStart = journal.segmentKeeping(run.caesar.firstPositionOutside(horizon.ids()));
    return new Checkpoint(run.epoch, horizon, run.caesar.reserved(), logStart, baseline);
  }

  /** Its header for an epoch of which it has logged nothing. */
  static Checkpoint entering(Epoch epoch, Horizon horizon, Baseline baseline, Journal journal) {
    return new Checkpoint(epoch, horizon, 0, journal.segmentKeeping(Long.MAX_VALUE), baseline);
  }

  void encode(Encoder out) {
    epoch.encode(out);
    horizon.encode(out);
    out.varint(reserved).varint(logStart);
    if (epoch.version().curia() > 1) {
      baseline.encode(out);
    }
  }

  static Checkpoint decode(Decoder in, int format) {
    return new Checkpoint(
        Epoch.decode(in, format),
        Horizon.decode(in),
        in.varint(),
        in.varint(),
        format > 1 ? Baseline.decode(in) : Baseline.NONE);
  }
}
