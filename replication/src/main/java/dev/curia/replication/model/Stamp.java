package dev.curia.replication.model;

import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Version;
import dev.curia.replication.store.Moment;

/**
 * What a proposer tells every replica about a batch, anew each time that it proposes it.
 *
 * @param time when its commands run
 * @param capacity the cluster's, which only a barrier changes
 * @param mayRaise whether every member was heard, so that the capacity may also rise
 * @param parts how much of its proposer's share of the room it may use, out of {@link #WHOLE}
 */
public record Stamp(Moment time, Capacity capacity, boolean mayRaise, int parts) {
  public static final int WHOLE = 1 << 30;
  public static final int BYTES = 1 + 4 * Long.BYTES + 1 + Integer.BYTES;

  /** Writes it over the first bytes of a batch. */
  public void writeTo(byte[] batch) {
    Encoder item = new Encoder(BYTES).int8(Batch.STAMP);
    capacity.encode(item.int64(time.nowMicros()).int64(time.latestMicros()));
    item.bool(mayRaise).int32(parts);
    System.arraycopy(item.array(), 0, batch, 0, BYTES);
  }

  /** Reads a batch's stamp. Version 1 has none, and takes the timestamp that orders the batch. */
  public static Stamp read(Decoder items, long timestamp, Version version) {
    if (Batch.nextKind(items) != Batch.STAMP) {
      Moment time = new Moment(timestamp, timestamp, version.machine());
      return new Stamp(time, Capacity.UNLIMITED, false, WHOLE);
    }
    items.skip(1);
    Moment time = new Moment(items.int64(), items.int64(), version.machine());
    return new Stamp(time, Capacity.decode(items), items.bool(), items.int32());
  }
}
