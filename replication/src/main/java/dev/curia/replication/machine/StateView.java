package dev.curia.replication.machine;

import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The stored values, for reading. It is valid only during the call that received it. The values
 * that it returns must not be changed.
 *
 * @param <V> a stored value
 */
public interface StateView<V> {
  /** The value of the key, or null if it has none. */
  @Nullable V get(Key key);

  /** The value of the key, or null if it has none. */
  default @Nullable V get(String key) {
    return get(Key.of(key));
  }

  /** The value of the key, or the fallback if it has none. */
  default V getOrDefault(String key, V fallback) {
    V value = get(key);
    return value == null ? fallback : value;
  }

  /**
   * Microseconds since 1970 that have surely passed, by the cluster's clocks: compare deadlines
   * with it. A command gets its proposer's reading, which is the same on every replica. It may be
   * below that of an earlier command: by a little, or by much if the clocks were set back.
   */
  long nowMicros();

  /**
   * The latest that the time may be: count new deadlines from it. It is above {@link #nowMicros}
   * only while the clocks leave a doubt, and then makes a lease last longer and never shorter.
   */
  default long latestMicros() {
    return nowMicros();
  }

  /** The cluster's version of the machine. For a command it is the same on every replica. */
  default int version() {
    return 1;
  }

  /**
   * The first entries of a range, in the order of their keys. The range must have been declared.
   * The first such call builds an index, which is kept from then on.
   *
   * @param limit the most entries to return, from 1
   */
  Page<V> scan(Range range, int limit);

  /**
   * Visits about {@code count} entries in the order of their hashes, which needs no index. Needs
   * {@link Keys#all}.
   *
   * <p>The order depends on the keys alone, so it is the same on every replica. A key that is
   * present from the first call to the last is visited exactly once. The visitor must not change
   * the state.
   *
   * @param cursor 0, or what the last call returned, or any number below 2^32 to start midway
   * @return the cursor to go on from, or 0 at the end
   */
  long scan(long cursor, int count, BiConsumer<Key, V> visitor);

  /** Visits the entries of a declared range in order. The visitor may change the state. */
  default void forEach(Range range, BiConsumer<Key, V> visitor) {
    for (Range rest = range; rest != null; ) {
      Page<V> page = scan(rest, 256);
      page.entries().forEach(entry -> visitor.accept(entry.getKey(), entry.getValue()));
      rest = page.rest();
    }
  }

  /** The number of keys. Needs {@link Keys#all}. */
  long size();
}
