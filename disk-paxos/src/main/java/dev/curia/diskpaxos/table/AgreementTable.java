package dev.curia.diskpaxos.table;

import dev.curia.diskpaxos.synod.Bytes;
import dev.curia.diskpaxos.synod.Value;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The agreements that share a register. A name keeps only its latest epoch, so it never grows. */
public final class AgreementTable {
  public static final int MAX_VALUE_BYTES = 256;

  /** Each name is charged for a value of this size, so that a later epoch's always fits. */
  private static final int RESERVED_VALUE_BYTES = 64;

  public record Entry(long epoch, Bytes value) {}

  private final Value base;
  private final Map<Bytes, Entry> entries = new LinkedHashMap<>();

  public AgreementTable(Value base) {
    this.base = base;
    for (ByteBuffer in = base.payload().buffer(); in.hasRemaining(); ) {
      entries.put(Bytes.decode(in), new Entry(in.getLong(), Bytes.decode(in)));
    }
  }

  public @Nullable Entry get(Bytes name) {
    return entries.get(name);
  }

  /** Returns null if the name has reached that epoch already, or if there is no room. */
  public @Nullable Value propose(Bytes name, Entry proposal) {
    Entry present = entries.get(name);
    if (present != null && present.epoch >= proposal.epoch) {
      return null;
    }
    Map<Bytes, Entry> next = new LinkedHashMap<>(entries);
    next.put(name, proposal);
    return encode(next);
  }

  public @Nullable Value forget(Bytes name) {
    Map<Bytes, Entry> next = new LinkedHashMap<>(entries);
    return next.remove(name) == null ? null : encode(next);
  }

  private @Nullable Value encode(Map<Bytes, Entry> next) {
    ByteBuffer out = ByteBuffer.allocate(Value.MAX_PAYLOAD_BYTES);
    int charged = 0;
    for (Map.Entry<Bytes, Entry> named : next.entrySet()) {
      Bytes value = named.getValue().value;
      charged += named.getKey().encodedSize() + Long.BYTES + value.encodedSize();
      charged += Math.max(0, RESERVED_VALUE_BYTES - value.size());
      if (charged > out.capacity()) {
        return null;
      }
      named.getKey().encode(out);
      value.encode(out.putLong(named.getValue().epoch));
    }
    return base.next(Bytes.writtenTo(out));
  }
}
