package dev.curia.replication.model;

import dev.curia.replication.caesar.model.Horizon;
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
public record Checkpoint(
    Epoch epoch, Horizon horizon, long reserved, long logStart, Baseline baseline) {
  public static final String FILE = "checkpoint";

  public void encode(Encoder out) {
    epoch.encode(out);
    horizon.encode(out);
    out.varint(reserved).varint(logStart);
    if (epoch.version().curia() > 1) {
      baseline.encode(out);
    }
  }

  public static Checkpoint decode(Decoder in, int format) {
    return new Checkpoint(
        Epoch.decode(in, format),
        Horizon.decode(in),
        in.varint(),
        in.varint(),
        format > 1 ? Baseline.decode(in) : Baseline.NONE);
  }
}
