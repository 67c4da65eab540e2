package dev.curia.replication.store;

import dev.curia.replication.machine.Key;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A hash table whose order depends on its keys alone, so that every replica scans it alike, and
 * which can be copied out while it changes.
 *
 * <p>Entries lie in order of unsigned hash, then of key. The table is split into segments that grow
 * one at a time, so that no put moves more than a small share of the entries.
 */
public final class Store<V> {
  /** The cursor after the last entry. */
  public static final long END = 1L << Integer.SIZE;

  private static final int SEGMENT_BITS = 8;
  private static final int PREFETCH_WINDOW = 64;

  private @Nullable Segment<V>[] segments = noSegments();
  private long size;
  private char copies;
  private char digests;

  /** Keeps the compiler from dropping the loads of a prefetch. */
  @SuppressWarnings("UnusedVariable")
  private int prefetchSink;

  private @Nullable Snapshot copying;
  private @Nullable Snapshot digesting;

  /** What a snapshot is for. One of each may be in progress. */
  public enum Purpose {
    COPY,
    DIGEST
  }

  /** The number of keys. */
  public long size() {
    return size;
  }

  /** The value of the key, or null. */
  public @Nullable V get(Key key) {
    Entry<V> entry = find(key);
    return entry == null ? null : entry.value;
  }

  /** The value of the key, for changing in place. */
  public @Nullable V edit(Key key) {
    Entry<V> entry = find(key);
    if (entry == null) {
      return null;
    }
    saveBeforeChange(entry);
    return entry.value;
  }

  /**
   * Draws the entries with these hashes into the processor's cache. Each pass makes loads that do
   * not depend on each other, so their misses overlap, where one lookup after another's would not.
   */
  public void prefetch(int[] hashes, int count, ToIntFunction<V> probe) {
    @Nullable Entry<V>[] prefetched = Segment.noChains(Math.min(count, PREFETCH_WINDOW));
    for (int from = 0; from < count; from += prefetched.length) {
      int length = Math.min(prefetched.length, count - from);
      for (int i = 0; i < length; i++) {
        Segment<V> segment = segments[segmentOf(hashes[from + i])];
        prefetched[i] = segment == null ? null : segment.chain(hashes[from + i]);
      }
      int touched = 0;
      for (int i = 0; i < length; i++) {
        Entry<V> entry = prefetched[i];
        touched += entry == null ? 0 : entry.hash;
      }
      for (int i = 0; i < length; i++) {
        Entry<V> entry = prefetched[i];
        prefetched[i] = entry == null || entry.hash == hashes[from + i] ? entry : entry.next;
      }
      for (int i = 0; i < length; i++) {
        Entry<V> entry = prefetched[i];
        touched += entry == null ? 0 : lastByte(entry.key) + (entry.value instanceof Key ? 1 : 0);
      }
      for (int i = 0; i < length; i++) {
        Entry<V> entry = prefetched[i];
        touched += entry == null ? 0 : probe.applyAsInt(entry.value);
      }
      prefetchSink = touched;
    }
  }

  private static int lastByte(byte[] key) {
    return key.length == 0 ? 0 : key[key.length - 1];
  }

  /** Stores the value and returns the one that it replaces. */
  public @Nullable V put(Key key, V value) {
    Entry<V> entry = find(key);
    if (entry != null) {
      saveBeforeChange(entry);
      V old = entry.value;
      entry.value = value;
      return old;
    }
    int index = segmentOf(key.hashCode());
    Segment<V> segment = segments[index];
    if (segment == null) {
      segment = new Segment<>(SEGMENT_BITS);
      segments[index] = segment;
    }
    segment.insert(key, new Entry<>(key, value, copies, digests));
    size++;
    return null;
  }

  /** Removes the key and returns its value. */
  public @Nullable V remove(Key key) {
    Segment<V> segment = segments[segmentOf(key.hashCode())];
    Entry<V> entry = segment == null ? null : segment.remove(key);
    if (entry == null) {
      return null;
    }
    saveBeforeChange(entry);
    size--;
    return entry.value;
  }

  /** Removes every key. A snapshot in progress keeps the old segments to itself. */
  public void clear() {
    segments = noSegments();
    size = 0;
  }

  /** Visits about {@code count} entries from the cursor on, and returns the next cursor. */
  public long scan(long cursor, int count, BiConsumer<Key, V> visitor) {
    return walk(segments, cursor, count, entry -> visitor.accept(Key.wrap(entry.key), entry.value));
  }

  /**
   * Starts to give the sink every entry as it is now, each once: just before it changes, or when
   * {@link Snapshot#advance} reaches it. It ends any earlier snapshot for the purpose.
   */
  public Snapshot snapshot(Purpose purpose, BiConsumer<byte[], V> sink) {
    Snapshot started = new Snapshot(purpose, sink);
    if (purpose == Purpose.COPY) {
      copies++;
      copying = started;
    } else {
      digests++;
      digesting = started;
    }
    return started;
  }

  /** A copy in progress. */
  public final class Snapshot {
    private final @Nullable Segment<V>[] source = segments;
    private final Purpose purpose;
    private final BiConsumer<byte[], V> sink;
    private long cursor;

    private Snapshot(Purpose purpose, BiConsumer<byte[], V> sink) {
      this.purpose = purpose;
      this.sink = sink;
    }

    /** Passes a few more entries, and tells whether any are left. */
    public boolean advance() {
      cursor = walk(source, cursor, 1, this::save);
      if (cursor == END && purpose == Purpose.COPY) {
        copying = null;
      } else if (cursor == END) {
        digesting = null;
      }
      return cursor != END;
    }

    private void save(Entry<V> entry) {
      if (purpose == Purpose.COPY && entry.copied != copies) {
        entry.copied = copies;
        sink.accept(entry.key, entry.value);
      } else if (purpose == Purpose.DIGEST && entry.digested != digests) {
        entry.digested = digests;
        sink.accept(entry.key, entry.value);
      }
    }
  }

  private void saveBeforeChange(Entry<V> entry) {
    if (copying != null) {
      copying.save(entry);
    }
    if (digesting != null) {
      digesting.save(entry);
    }
  }

  private @Nullable Entry<V> find(Key key) {
    Segment<V> segment = segments[segmentOf(key.hashCode())];
    return segment == null ? null : segment.find(key);
  }

  /** Stops only between two hashes, since a cursor cannot point inside a run of equal ones. */
  private static <V> long walk(
      @Nullable Segment<V>[] segments, long cursor, int count, Consumer<Entry<V>> visitor) {
    int visited = 0;
    int lastHash = 0;
    for (long from = cursor; from < END; ) {
      Segment<V> segment = segments[segmentOf((int) from)];
      if (segment == null) {
        from = (from | (END - 1) >>> SEGMENT_BITS) + 1;
        continue;
      }
      for (Entry<V> entry = segment.chain((int) from); entry != null; entry = entry.next) {
        long position = Integer.toUnsignedLong(entry.hash);
        if (position < from) {
          continue;
        }
        if (visited >= Math.max(count, 1) && entry.hash != lastHash) {
          return position;
        }
        visitor.accept(entry);
        visited++;
        lastHash = entry.hash;
      }
      from = segment.endOfChain(from);
    }
    return END;
  }

  private static int segmentOf(int hash) {
    return hash >>> (Integer.SIZE - SEGMENT_BITS);
  }

  @SuppressWarnings("unchecked")
  private static <V> @Nullable Segment<V>[] noSegments() {
    return (Segment<V>[]) new Segment<?>[1 << SEGMENT_BITS];
  }
}
