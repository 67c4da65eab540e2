package dev.curia.redis.data;

import dev.curia.redis.key.StoredKeys;
import dev.curia.replication.machine.Key;
import dev.curia.replication.server.Room;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * What one replica knows about its state as a whole: memory, deadlines and the keys that clients do
 * not see. All of it can be rebuilt from the state.
 */
public final class KeyspaceStats {
  /** The store's entry, the key, the value's object and the arrays' headers. */
  static final int KEY_OVERHEAD_BYTES = 160;

  private static final int DEADLINE_OVERHEAD_BYTES = 136;
  private static final int HIDDEN_OVERHEAD_BYTES = 96;

  ExpiryIndex deadlines = new ExpiryIndex();
  NavigableSet<Key> hiddenKeys = new TreeSet<>();
  long expiredKeys;
  long lookups;
  long misses;

  /** The sum of the sizes by version 1. */
  private long dataBytes;

  /** What the heap holds beyond that. */
  private long moreBytes;

  private long scripts;
  private long[] keysByDatabase = new long[StoredKeys.DATABASES];

  /** An estimate of the heap that one key takes with its value. */
  public static long bytes(Key key, Value value) {
    return KEY_OVERHEAD_BYTES + arrayBytes(key) + value.heapBytes();
  }

  /** The same with what its deadlines take, once it is stored with this one. */
  public static long bytes(Key key, Value value, long deadlineMillis) {
    return bytes(key, value)
        + (Math.min(deadlineMillis, value.dueMillis()) == Value.FOREVER ? 0 : deadlineBytes(key));
  }

  /** The estimate of version 1. */
  public static long firstVersionBytes(Key key, Value value) {
    return KEY_OVERHEAD_BYTES + key.length() + value.bytes();
  }

  /** The most that a key takes without its value: in the store, and in the indexes. */
  static long keyBytes(Key key, Value value) {
    return KEY_OVERHEAD_BYTES
        + arrayBytes(key)
        + (value.dueMillis() == Value.FOREVER ? 0 : deadlineBytes(key))
        + (isHidden(key, value) ? HIDDEN_OVERHEAD_BYTES + arrayBytes(key) : 0);
  }

  static long deadlineBytes(Key key) {
    return DEADLINE_OVERHEAD_BYTES + arrayBytes(key);
  }

  static long arrayBytes(Key key) {
    return key.length() + Room.paddingBytes(key.length());
  }

  /** Whether it is the server's own. */
  public static boolean isHidden(Key key, Value value) {
    return value instanceof WatchTombstone || StoredKeys.isInternal(key);
  }

  void added(Key key, Value value) {
    if (value instanceof CollectionValue collection) {
      collection.countedBytes = collection.bytes;
      collection.countedPadding = collection.paddingBytes;
    }
    count(1, key, value);
    deadlines.update(key, value);
    if (isHidden(key, value)) {
      hiddenKeys.add(key.copy());
    }
  }

  void removed(Key key, Value value) {
    if (value instanceof CollectionValue collection) {
      resized(collection);
    }
    count(-1, key, value);
    deadlines.remove(value);
    if (isHidden(key, value)) {
      hiddenKeys.remove(key);
    }
  }

  private void count(int sign, Key key, Value value) {
    long first = firstVersionBytes(key, value);

    dataBytes += sign * first;
    moreBytes += sign * (bytes(key, value) - first);
    if (isHidden(key, value)) {
      moreBytes += sign * (HIDDEN_OVERHEAD_BYTES + arrayBytes(key));
      scripts += StoredKeys.isScript(key) ? sign : 0;
    } else {
      keysByDatabase[StoredKeys.database(key)] += sign;
    }
  }

  void resized(CollectionValue collection) {
    dataBytes += collection.bytes - collection.countedBytes;
    moreBytes += collection.paddingBytes - collection.countedPadding;
    collection.countedBytes = collection.bytes;
    collection.countedPadding = collection.paddingBytes;
  }

  void resized(int fromLength, int toLength) {
    dataBytes += toLength - fromLength;
    moreBytes += Room.paddingBytes(toLength) - Room.paddingBytes(fromLength);
  }

  /** Returns what brings the counts back. */
  Runnable clear() {
    KeyspaceStats old = new KeyspaceStats();
    old.takeFrom(this);
    takeFrom(new KeyspaceStats());
    return () -> takeFrom(old);
  }

  private void takeFrom(KeyspaceStats other) {
    deadlines = other.deadlines;
    hiddenKeys = other.hiddenKeys;
    dataBytes = other.dataBytes;
    moreBytes = other.moreBytes;
    scripts = other.scripts;
    keysByDatabase = other.keysByDatabase;
  }

  /** An estimate of the heap that the data takes, which depends on the data alone. */
  public long usedBytes() {
    return firstVersionBytes() + moreBytes + deadlines.keyBytes();
  }

  /** The estimate by which the units of version 1 stop. */
  public long firstVersionBytes() {
    return dataBytes + (long) deadlines.size() * DEADLINE_OVERHEAD_BYTES;
  }

  /** The keys that clients see, with those that have expired and are not yet reclaimed. */
  public long keys() {
    return Arrays.stream(keysByDatabase).sum();
  }

  public long keys(int database) {
    return keysByDatabase[database];
  }

  /** Those of them that have a deadline. */
  public long expiringKeys(int database) {
    return deadlines.keysByDatabase[database];
  }

  /** The keys with a deadline or a field that has one, hidden ones included. */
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

  /** How often a command has looked at a key since this replica started. */
  public long lookups() {
    return lookups;
  }

  /** How many of those found none. */
  public long misses() {
    return misses;
  }
}
