package dev.curia.replication.machine;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The first entries of a range.
 *
 * @param <V> a stored value
 * @param entries in the order of their keys
 * @param rest what is left of the range, to scan next; null if it has no more keys
 */
public record Page<V>(List<Map.Entry<Key, V>> entries, @Nullable Range rest) {
  /** A page ends early once it has this many bytes of keys and values. */
  public static final int MAX_BYTES = 16 << 20;
}
