package dev.curia.replication.machine;

import java.util.function.BiConsumer;
import java.util.function.ToIntFunction;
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
   * Hints that the keys with the first {@code count} of these {@link Key#hashCode}s are about to be
   * used. It has no effect but speed: a few dozen are fetched from memory in the time of a few.
   *
   * @param probe reads the part of a value that will be needed, and does nothing else
   */
  default void prefetch(int[] hashCodes, int count, ToIntFunction<V> probe) {}

  /** The number of keys. Needs {@link Keys#all}. */
  long size();

  /**
   * Visits about {@code count} entries, and fewer only at the end. Needs {@link Keys#all}.
   *
   * <p>The order depends on the keys alone, so it is the same on every replica. A key that is
   * present from the first call to the last is visited exactly once. The visitor must not change
   * the state.
   *
   * @param cursor 0, or what the last call returned, or any number below 2^32 to start midway
   * @return the cursor to go on from, or 0 at the end
   */
  long scan(long cursor, int count, BiConsumer<Key, V> visitor);

  /** For a machine with a {@link LiveCodec}. Others have no use for it. */
  default Controls controls() {
    throw new UnsupportedOperationException("only a machine with a LiveCodec has controls");
  }
}
