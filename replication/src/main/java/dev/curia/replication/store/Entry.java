package dev.curia.replication.store;

import dev.curia.replication.machine.Key;
import org.jspecify.annotations.Nullable;

/** One key and its value, as a link of a chain. */
final class Entry<V> {
  final int hash;
  final byte[] key;
  V value;
  @Nullable Entry<V> next;

  /** For each purpose, the newest snapshot that needs nothing more from this entry. */
  char copied;

  char digested;

  Entry(Key key, V value, char copied, char digested) {
    this.hash = key.hashCode();
    this.key = key.toBytes();
    this.value = value;
    this.copied = copied;
    this.digested = digested;
  }

  boolean has(Key other) {
    return hash == other.hashCode() && other.compareBytes(key) == 0;
  }

  boolean isBefore(Key other) {
    int order = Integer.compareUnsigned(hash, other.hashCode());
    return order < 0 || (order == 0 && other.compareBytes(key) > 0);
  }
}
