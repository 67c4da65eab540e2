package dev.curia.diskpaxos.layout;

import java.nio.ByteBuffer;

/**
 * A reading of one host's clocks. Stored, it lets a later process on that host know an age without
 * watching. Stamps of different hosts are never compared.
 *
 * @param host differs between hosts, and between boots of one host
 */
public record ClockReading(long host, long nanos, long wallMillis) {
  public static final int BYTES = 3 * Long.BYTES;

  public static ClockReading decode(ByteBuffer in) {
    return new ClockReading(in.getLong(), in.getLong(), in.getLong());
  }

  public void encode(ByteBuffer out) {
    out.putLong(host).putLong(nanos).putLong(wallMillis);
  }

  /** The wall clock must agree, since clones of a running machine share their {@code host}. */
  public boolean isOlderThan(long ageNanos, ClockReading now) {
    return host == now.host
        && now.nanos - nanos > ageNanos
        && now.wallMillis - wallMillis > ageNanos / 1_000_000;
  }
}
