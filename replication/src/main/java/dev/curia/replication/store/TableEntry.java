package dev.curia.replication.store;

import dev.curia.replication.machine.Key;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One key and its value, as a link of a chain. */
final class TableEntry<V> implements Comparable<TableEntry<V>> {
  final int hash;
  final byte[] key;
  V value;
  @Nullable TableEntry<V> next;

  /** For each purpose, the newest snapshot that needs nothing more from this entry. */
  char copied;

  char digested;

  TableEntry(int hash, byte[] key, V value, char copied, char digested) {
    this.hash = hash;
    this.key = key;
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

  @Override
  public int compareTo(TableEntry<V> other) {
    int order = Integer.compareUnsigned(hash, other.hash);
    return order != 0 ? order : Arrays.compareUnsigned(key, other.key);
  }
}
