package dev.curia.redis.data;

import static java.util.Objects.requireNonNull;

import dev.curia.redis.key.StoredKeys;
import dev.curia.replication.machine.Key;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;

/**
 * One replica's index of the values that have a deadline. An entry is never later than its
 * deadline, but may be earlier: a renewal, the commonest change, then costs nothing.
 */
final class ExpiryIndex {
  /**
   * The sequence only tells entries of the same millisecond apart.
   *
   * @param database where it counts as a key with a deadline, or -1
   */
  record Entry(long dueMillis, long sequence, int database, Key key, Value value)
      implements Comparable<Entry> {
    @Override
    public int compareTo(Entry other) {
      int byTime = Long.compare(dueMillis, other.dueMillis);
      return byTime != 0 ? byTime : Long.compare(sequence, other.sequence);
    }
  }

  /** Bounds the time that one look spends on renewed values. */
  private static final int MAX_MOVES = 10_000;

  private final TreeSet<Entry> entries = new TreeSet<>();
  private long sequence;

  /** What the copies of the keys take. */
  private long keyBytes;

  final long[] keysByDatabase = new long[StoredKeys.DATABASES];

  /** Notes the value's present deadline, and those of its fields. */
  void update(Key key, Value value) {
    Entry entry = value.expiryEntry;
    long dueMillis = value.dueMillis();
    if (dueMillis == Value.FOREVER) {
      remove(value);
    } else if (entry == null
        || entry.dueMillis > dueMillis
        || (entry.database >= 0) != counts(key, value)) {
      remove(value);
      add(key.copy(), value);
    }
  }

  private static boolean counts(Key key, Value value) {
    return value.deadlineMillis != Value.FOREVER && !KeyspaceStats.isHidden(key, value);
  }

  private void add(Key key, Value value) {
    int database = counts(key, value) ? StoredKeys.database(key) : -1;
    count(database, 1);
    value.expiryEntry = new Entry(value.dueMillis(), sequence++, database, key, value);
    entries.add(value.expiryEntry);
    keyBytes += KeyspaceStats.arrayBytes(key);
  }

  void remove(Value value) {
    if (value.expiryEntry != null) {
      entries.remove(value.expiryEntry);
      count(value.expiryEntry.database, -1);

      keyBytes -= KeyspaceStats.arrayBytes(value.expiryEntry.key);
      value.expiryEntry = null;
    }
  }

  private void count(int database, int sign) {
    if (database >= 0) {
      keysByDatabase[database] += sign;
    }
  }

  /** Up to {@code limit} keys whose deadline is before this time. */
  List<Key> expiredBefore(long millis, int limit) {
    List<Key> expired = new ArrayList<>();
    List<Value> renewed = new ArrayList<>();
    for (Entry entry : entries) {
      if (entry.dueMillis >= millis || expired.size() == limit || renewed.size() == MAX_MOVES) {
        break;
      }
      if (entry.value.dueMillis() < millis) {
        expired.add(entry.key);
      } else {
        renewed.add(entry.value);
      }
    }
    for (Value value : renewed) {
      Key key = requireNonNull(value.expiryEntry).key;
      remove(value);
      add(key, value);
    }
    return expired;
  }

  int size() {
    return entries.size();
  }

  long keyBytes() {
    return keyBytes;
  }
}
