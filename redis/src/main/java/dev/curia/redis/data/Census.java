package dev.curia.redis.data;

import dev.curia.replication.machine.Key;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What one replica knows about its state as a whole: memory, deadlines and the keys that clients do
 * not see. All of it can be rebuilt from the state.
 */
public final class Census {
  /** The store's entry, the key, the value's object and the arrays' headers. */
  private static final int KEY_OVERHEAD_BYTES = 160;

  private static final int DEADLINE_OVERHEAD_BYTES = 136;

  final ExpiryIndex deadlines = new ExpiryIndex();

  /** In no useful order, so it serves only for steps that commute. */
  final Set<Key> hiddenKeys = new HashSet<>();

  long dataBytes;
  long expiredKeys;
  private long scripts;
  private long storedKeys;

  /** An estimate of the heap that one key takes with its value. */
  public static long bytes(Key key, Value value) {
    return KEY_OVERHEAD_BYTES + key.length() + value.bytes();
  }

  void added(Key key, Value value) {
    storedKeys++;
    dataBytes += bytes(key, value);
    if (value instanceof CollectionValue collection) {
      collection.countedBytes = collection.bytes();
    }
    deadlines.update(key, value);
    if (value instanceof Absence || StoredKeys.isInternal(key)) {
      hiddenKeys.add(key.copy());
      scripts += StoredKeys.isScript(key) ? 1 : 0;
    }
  }

  void removed(Key key, Value value) {
    storedKeys--;
    long bytes = value instanceof CollectionValue counted ? counted.countedBytes : value.bytes();
    dataBytes -= KEY_OVERHEAD_BYTES + key.length() + bytes;
    deadlines.remove(value);
    if (!hiddenKeys.isEmpty() && hiddenKeys.remove(key)) {
      scripts -= StoredKeys.isScript(key) ? 1 : 0;
    }
  }

  void resized(CollectionValue collection) {
    dataBytes += collection.bytes() - collection.countedBytes;
    collection.countedBytes = collection.bytes();
  }

  void clear() {
    deadlines.clear();
    hiddenKeys.clear();
    dataBytes = 0;
    scripts = 0;
    storedKeys = 0;
  }

  /** An estimate of the heap that the data takes. */
  public long usedBytes() {
    return dataBytes + (long) deadlines.size() * DEADLINE_OVERHEAD_BYTES;
  }

  /** The keys that clients see, with those that have expired and are not yet reclaimed. */
  public long keys() {
    return storedKeys - hiddenKeys.size();
  }

  /** The keys with a deadline, hidden ones included. */
  public long expiringKeys() {
    return deadlines.size();
  }

  public long hiddenKeys() {
    return hiddenKeys.size();
  }

  public long scripts() {
    return scripts;
  }

  /** The keys that expired since this replica started. */
  public long expiredKeys() {
    return expiredKeys;
  }

  /** Up to {@code limit} stored keys whose deadline is before this time. */
  public List<Key> expiredBefore(long millis, int limit) {
    return deadlines.expiredBefore(millis, limit);
  }
}
