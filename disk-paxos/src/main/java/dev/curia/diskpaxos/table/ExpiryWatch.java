package dev.curia.diskpaxos.table;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/**
 * Tells which grants of one register have gone unrenewed for their whole TTL, by this host's clock
 * alone. A holder counts from before its write and a watcher from after its read, so the holder
 * always gives up first.
 */
public final class ExpiryWatch {
  private static final int SIGHTING_BYTES = 3 * Long.BYTES;

  private record Renewal(long grant, long nanos) {
    Renewal(Grant grant) {
      this(grant.id(), grant.renewed().nanos());
    }
  }

  private Map<Renewal, Long> firstSeenNanos = new HashMap<>();

  /** Goes on from what {@link #encode} gave since this host started, or from no bytes. */
  public ExpiryWatch(byte[] earlier) {
    for (ByteBuffer in = ByteBuffer.wrap(earlier); in.remaining() >= SIGHTING_BYTES; ) {
      firstSeenNanos.put(new Renewal(in.getLong(), in.getLong()), in.getLong());
    }
  }

  public byte[] encode() {
    ByteBuffer out = ByteBuffer.allocate(firstSeenNanos.size() * SIGHTING_BYTES);
    firstSeenNanos.forEach((seen, at) -> out.putLong(seen.grant).putLong(seen.nanos).putLong(at));
    return out.array();
  }

  /** Notes a table; {@code nowNanos} must be no earlier than the end of the read. */
  public void saw(LockTable table, long nowNanos) {
    Map<Renewal, Long> next = new HashMap<>();
    for (Grant grant : table.grants()) {
      Renewal renewal = new Renewal(grant);
      next.put(renewal, firstSeenNanos.getOrDefault(renewal, nowNanos));
    }
    firstSeenNanos = next;
  }

  /** Judges a grant of the table that was last seen. */
  public boolean hasExpired(Grant grant, long nowNanos) {
    return nowNanos - firstSeenNanos.getOrDefault(new Renewal(grant), nowNanos) >= grant.ttlNanos();
  }
}
