package dev.curia.replication.store;

import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Page;
import dev.curia.replication.machine.Range;
import dev.curia.replication.server.Room;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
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

  /** An entry, its share of the table, and the headers of its two arrays. */
  private static final int ENTRY_BYTES = 88;

  private @Nullable Segment<V>[] segments = noSegments();
  private long size;
  private final @Nullable ToLongFunction<V> weigher;
  private long bytes;
  private char copies;
  private char digests;

  /** Keeps the compiler from dropping the loads of a prefetch. */
  @SuppressWarnings("UnusedVariable")
  private int prefetchSink;

  /** Null until a range is first scanned. */
  private @Nullable KeyOrder<V> order;

  private @Nullable Snapshot copying;
  private @Nullable Snapshot digesting;

  /** What a snapshot is for. One of each may be in progress. */
  public enum Purpose {
    COPY,
    DIGEST
  }

  /** Receives the entries of a snapshot. */
  public interface Sink<V> {
    /** Takes an entry: early if it is about to change, and so in the middle of a command. */
    void accept(byte[] key, V value, boolean early);
  }

  /** A store that does not count its bytes. */
  public Store() {
    this.weigher = null;
  }

  /** A store that counts its bytes. What the weigher gives for a value must never change. */
  Store(ToLongFunction<V> weigher) {
    this.weigher = weigher;
  }

  /** The heap that the entries take, if it is counted. */
  long bytes() {
    return bytes;
  }

  /** The heap that an entry takes, less its value. */
  static long keyBytes(Key key) {
    return ENTRY_BYTES + key.length() + Room.paddingBytes(key.length());
  }

  /** The number of keys. */
  public long size() {
    return size;
  }

  /** The value of the key, or null. */
  public @Nullable V get(Key key) {
    TableEntry<V> entry = find(key);
    return entry == null ? null : entry.value;
  }

  /** The value of the key, for changing in place. */
  public @Nullable V edit(Key key) {
    TableEntry<V> entry = find(key);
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
    @Nullable TableEntry<V>[] prefetched = Segment.noChains(Math.min(count, PREFETCH_WINDOW));
    for (int from = 0; from < count; from += prefetched.length) {
      int length = Math.min(prefetched.length, count - from);
      for (int i = 0; i < length; i++) {
        Segment<V> segment = segments[segmentOf(hashes[from + i])];
        prefetched[i] = segment == null ? null : segment.chain(hashes[from + i]);
      }
      int touched = 0;
      for (int i = 0; i < length; i++) {
        TableEntry<V> entry = prefetched[i];
        touched += entry == null ? 0 : entry.hash;
      }
      for (int i = 0; i < length; i++) {
        TableEntry<V> entry = prefetched[i];
        prefetched[i] = entry == null || entry.hash == hashes[from + i] ? entry : entry.next;
      }
      for (int i = 0; i < length; i++) {
        TableEntry<V> entry = prefetched[i];
        touched += entry == null ? 0 : lastByte(entry.key) + (entry.value instanceof Key ? 1 : 0);
      }
      for (int i = 0; i < length; i++) {
        TableEntry<V> entry = prefetched[i];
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
    TableEntry<V> entry = find(key);
    if (entry != null) {
      saveBeforeChange(entry);
      V old = entry.value;
      entry.value = value;
      if (weigher != null) {
        bytes += weigher.applyAsLong(value) - weigher.applyAsLong(old);
      }
      return old;
    }
    int index = segmentOf(key.hashCode());
    Segment<V> segment = segments[index];
    if (segment == null) {
      segment = new Segment<>(SEGMENT_BITS);
      segments[index] = segment;
    }
    TableEntry<V> added = new TableEntry<>(key.hashCode(), key.toBytes(), value, copies, digests);
    segment.insert(key, added);
    if (order != null) {
      order.add(added);
    }
    size++;
    if (weigher != null) {
      bytes += keyBytes(key) + weigher.applyAsLong(value);
    }
    return null;
  }

  /** Removes the key and returns its value. */
  public @Nullable V remove(Key key) {
    Segment<V> segment = segments[segmentOf(key.hashCode())];
    TableEntry<V> entry = segment == null ? null : segment.remove(key);
    if (entry == null) {
      return null;
    }
    saveBeforeChange(entry);
    size--;
    if (order != null) {
      order.remove(entry);
    }
    if (weigher != null) {
      bytes -= keyBytes(key) + weigher.applyAsLong(entry.value);
    }
    return entry.value;
  }

  /**
   * Removes every key, and returns what brings them back into an empty store. A snapshot in
   * progress keeps the old segments to itself.
   */
  public Runnable clear() {
    @Nullable Segment<V>[] oldSegments = segments;
    long oldSize = size;
    long oldBytes = bytes;
    KeyOrder<V> oldOrder = order;
    order = null;
    segments = noSegments();
    size = 0;
    bytes = 0;
    return () -> {
      segments = oldSegments;
      order = oldOrder;
      size = oldSize;
      bytes = oldBytes;
    };
  }

  /** The first entries of the range. The pulse is run now and then while the index is built. */
  Page<V> scan(Range range, int limit, Runnable pulse) {
    List<Map.Entry<Key, V>> entries = new ArrayList<>();
    @Nullable Range[] rest = {null};
    long[] pageBytes = {0};
    order(pulse)
        .visitFrom(
            range.start().toBytes(),
            entry -> {
              Key key = Key.wrap(entry.key);
              if (!range.contains(key)) {
                return false;
              } else if (entries.size() == limit || pageBytes[0] >= Page.MAX_BYTES) {
                rest[0] = range.from(key);
                return false;
              }
              pageBytes[0] +=
                  key.length() + (weigher == null ? 0 : weigher.applyAsLong(entry.value));
              return entries.add(Map.entry(key, entry.value));
            });
    return new Page<>(entries, rest[0]);
  }

  private KeyOrder<V> order(Runnable pulse) {
    if (order == null) {
      List<TableEntry<V>> all = new ArrayList<>((int) size);
      for (long from = 0; from < END; pulse.run()) {
        from = walkSegment(segments[segmentOf((int) from)], from, Integer.MAX_VALUE, all::add);
      }
      order = new KeyOrder<>(all, pulse);
    }
    return order;
  }

  /** Visits about {@code count} entries from the cursor on, and returns the next cursor. */
  public long scan(long cursor, int count, BiConsumer<Key, V> visitor) {
    int[] left = {Math.max(count, 1)};
    Consumer<TableEntry<V>> counted =
        entry -> {
          left[0]--;
          visitor.accept(Key.wrap(entry.key), entry.value);
        };
    long from = cursor;
    while (from < END) {
      long end = endOfSegment(from);
      from = walkSegment(segments[segmentOf((int) from)], from, left[0], counted);
      if (from < end) {
        return from;
      }
    }
    return END;
  }

  /**
   * Starts to give the sink every entry as it is now, each once: just before it changes, or when
   * {@link Snapshot#advance} reaches it. It ends any earlier snapshot for the purpose.
   */
  public Snapshot snapshot(Purpose purpose, Sink<V> sink) {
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
    private final Sink<V> sink;
    private long cursor;
    private @Nullable TableEntry<V> last;

    private Snapshot(Purpose purpose, Sink<V> sink) {
      this.purpose = purpose;
      this.sink = sink;
    }

    /** Passes a few more entries, and tells whether any are left. */
    public boolean advance() {
      Segment<V> segment = source[segmentOf((int) cursor)];
      if (segment == null || !segment.isCrowded()) {
        cursor = walkSegment(segment, cursor, 1, entry -> save(entry, false));
      } else {
        // A run of equal hashes may be too long to pass at once.
        last = segment.next((int) cursor, last);
        cursor = last == null ? endOfSegment(cursor) : Integer.toUnsignedLong(last.hash);
        if (last != null) {
          save(last, false);
        }
      }
      if (cursor == END) {
        end();
      }
      return cursor != END;
    }

    /** Gives the sink no more. */
    public void end() {
      copying = equals(copying) ? null : copying;
      digesting = equals(digesting) ? null : digesting;
    }

    /** Whether the store was cleared, so that all that is left to pass is held for this alone. */
    @SuppressWarnings("ReferenceEquality")
    boolean isDetached() {
      return source != segments;
    }

    private void save(TableEntry<V> entry, boolean early) {
      if (purpose == Purpose.COPY && entry.copied != copies) {
        entry.copied = copies;
        sink.accept(entry.key, entry.value, early);
      } else if (purpose == Purpose.DIGEST && entry.digested != digests) {
        entry.digested = digests;
        sink.accept(entry.key, entry.value, early);
      }
    }
  }

  private void saveBeforeChange(TableEntry<V> entry) {
    if (copying != null) {
      copying.save(entry, true);
    }
    if (digesting != null) {
      digesting.save(entry, true);
    }
  }

  private @Nullable TableEntry<V> find(Key key) {
    Segment<V> segment = segments[segmentOf(key.hashCode())];
    return segment == null ? null : segment.find(key);
  }

  /**
   * Returns the place of the first entry that it leaves, or the end of the segment. It stops only
   * between two hashes, since a cursor cannot point inside a run of equal ones.
   */
  private static <V> long walkSegment(
      @Nullable Segment<V> segment, long cursor, int count, Consumer<TableEntry<V>> visitor) {
    int visited = 0;
    long lastPosition = -1;
    long end = endOfSegment(cursor);
    for (long from = cursor; segment != null && from < end; from = segment.endOfChain(from)) {
      for (TableEntry<V> entry = segment.chainFrom((int) from); entry != null; entry = entry.next) {
        long position = Integer.toUnsignedLong(entry.hash);
        if (position < from) {
          continue;
        }
        if (visited >= count && position != lastPosition) {
          return position;
        }
        visitor.accept(entry);
        visited++;
        lastPosition = position;
      }
    }
    return end;
  }

  private static long endOfSegment(long position) {
    return (position | (END - 1) >>> SEGMENT_BITS) + 1;
  }

  private static int segmentOf(int hash) {
    return hash >>> (Integer.SIZE - SEGMENT_BITS);
  }

  @SuppressWarnings("unchecked")
  private static <V> @Nullable Segment<V>[] noSegments() {
    return (Segment<V>[]) new Segment<?>[1 << SEGMENT_BITS];
  }
}
