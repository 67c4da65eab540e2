package dev.curia.replication.apply;

import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.store.Table;
import java.util.TreeSet;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Records by key, which can also be gone through by a time that each has. */
public final class TimedTable<T> {
  /** What the index takes for a record, beyond its key's bytes. */
  private static final int INDEX_BYTES = 112;

  /** For copying and loading. After loading, call {@link #reindex}. */
  final Table<T> table;

  private final Codec<T> codec;
  private final ToLongFunction<T> timeOf;
  private final TreeSet<Place> index = new TreeSet<>();
  private long indexBytes;

  /** A record's place in the order of time. */
  public record Place(long micros, Key key) implements Comparable<Place> {
    @Override
    public int compareTo(Place other) {
      return micros != other.micros ? Long.compare(micros, other.micros) : key.compareTo(other.key);
    }
  }

  TimedTable(Codec<T> codec, UnaryOperator<byte[]> mask, ToLongFunction<T> timeOf) {
    this.table = new Table<>(codec, mask);
    this.codec = codec;
    this.timeOf = timeOf;
  }

  void reindex(Runnable pulse) {
    index.clear();
    indexBytes = 0;
    table.forEach((key, record) -> {
      addToIndex(key, record);
      if (index.size() % 1024 == 0) {
        pulse.run();
      }
    });
  }

  private void addToIndex(Key key, T record) {
    index.add(new Place(timeOf.applyAsLong(record), key));
    indexBytes += INDEX_BYTES + key.length();
  }

  public long size() {
    return table.size();
  }

  long bytes() {
    return table.bytes() + indexBytes;
  }

  public @Nullable T get(Key key) {
    return table.get(key);
  }

  byte[] encode(T record) {
    Encoder out = new Encoder();
    codec.encode(record, out);
    return out.toBytes();
  }

  /** By how much it would grow if the key had a record of this length. */
  long growth(Key key, int length) {
    return table.growth(key, length) + (table.contains(key) ? 0 : INDEX_BYTES + key.length());
  }

  /** Returns the length of the record. */
  int put(Key key, T record) {
    remove(key);
    byte[] bytes = encode(record);
    table.load(key, new Decoder(bytes));
    addToIndex(key.copy(), record);
    return bytes.length;
  }

  void remove(Key key) {
    T old = table.get(key);
    if (old != null) {
      table.remove(key);
      index.remove(new Place(timeOf.applyAsLong(old), key));
      indexBytes -= INDEX_BYTES + key.length();
    }
  }

  /** The earliest time of any record, or the greatest number if there is none. */
  public long earliestMicros() {
    return index.isEmpty() ? Long.MAX_VALUE : index.first().micros;
  }

  /** The first place after this one, or the very first. */
  public @Nullable Place next(@Nullable Place after) {
    return after != null ? index.higher(after) : index.isEmpty() ? null : index.first();
  }
}
