package dev.curia.diskpaxos.table;

import dev.curia.diskpaxos.synod.Bytes;
import dev.curia.diskpaxos.synod.Value;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A user's value, and the last write of each of its recent writers. Another process may finish a
 * writer's ballot and go on, and the writer must still be able to tell whether it won.
 *
 * @param writes newest first
 */
public record ValueHistory(Bytes value, List<Write> writes) {
  public static final int MAX_VALUE_BYTES = 1500;
  public static final int MAX_WRITERS = 28;

  public record Write(long writer, long version) {}

  public static ValueHistory of(Value base) {
    ByteBuffer in = base.payload().buffer();
    Bytes value = in.hasRemaining() ? Bytes.decode(in) : Bytes.EMPTY;
    List<Write> writes = new ArrayList<>();
    while (in.hasRemaining()) {
      writes.add(new Write(in.getLong(), in.getLong()));
    }
    return new ValueHistory(value, writes);
  }

  /** Counts writes, unlike the register's own version, which a repair also moves. */
  public long version() {
    return writes.isEmpty() ? 0 : writes.get(0).version;
  }

  /** Whether {@code writes} would still show a write of this version by an idle writer. */
  public boolean remembers(long version) {
    return writes.size() < MAX_WRITERS || writes.get(MAX_WRITERS - 1).version <= version;
  }

  public Bytes after(long writer, Bytes newValue) {
    ByteBuffer out = ByteBuffer.allocate(Value.MAX_PAYLOAD_BYTES);
    newValue.encode(out);
    out.putLong(writer).putLong(version() + 1);
    writes.stream()
        .filter(write -> write.writer != writer)
        .limit(MAX_WRITERS - 1)
        .forEach(write -> out.putLong(write.writer).putLong(write.version));
    return Bytes.writtenTo(out);
  }
}
