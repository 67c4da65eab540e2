package dev.curia.replication.model;

import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * Heads a batch that one replica has forwarded for another to propose.
 *
 * @param replica the number of the replica whose clients wait for it
 * @param incarnation that replica's, since each counts its tickets anew
 * @param ticket rises with each batch that is forwarded
 * @param deadline the last timestamp at which the batch runs. Decided later, it does nothing
 */
public record Origin(int replica, long incarnation, long ticket, long deadline) {
  /** The batch with this at its head. */
  public Batch before(Batch batch) {
    Decoder items = batch.open();
    Encoder out = new Encoder(32 + batch.size()).int8(Batch.ORIGIN).int8(replica);
    out.int64(incarnation).varint(ticket).int64(deadline);
    out.raw(items.array(), items.skip(0), batch.size());
    return new Batch(out.array(), 0, out.size());
  }

  /** Reads a batch's origin, if it was forwarded. */
  public static @Nullable Origin read(Decoder items) {
    if (Batch.nextKind(items) != Batch.ORIGIN) {
      return null;
    }
    items.skip(1);
    return new Origin(items.int8(), items.int64(), items.varint(), items.int64());
  }
}
