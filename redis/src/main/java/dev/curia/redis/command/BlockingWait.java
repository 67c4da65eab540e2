package dev.curia.redis.command;

import dev.curia.redis.data.CollectionValue;
import dev.curia.replication.machine.Key;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a blocking command waits for: one of these keys to hold this type.
 *
 * @param timeoutMillis how long to wait, or 0 for no limit
 * @param target where the element then goes, if it is moved
 */
public record BlockingWait(
    List<Key> keys,
    Class<? extends CollectionValue> type,
    long timeoutMillis,
    @Nullable Key target) {
  /** About what a waiter holds for one key of this length. */
  static long bytes(int keyLength) {
    return 384 + 2L * keyLength;
  }

  /** About what a waiter holds. */
  public long bytes() {
    return keys.stream().mapToLong(key -> bytes(key.length())).sum();
  }
}
