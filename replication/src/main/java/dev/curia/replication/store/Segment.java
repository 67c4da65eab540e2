package dev.curia.replication.store;

import dev.curia.replication.machine.Key;
import org.jspecify.annotations.Nullable;

/** The entries whose hashes share their top bits, in sorted chains chosen by the next bits. */
final class Segment<V> {
  private static final int MIN_CHAINS = 2;

  private final int sharedBits;
  private @Nullable Entry<V>[] chains = noChains(MIN_CHAINS);
  private int shift;

  /** The length of the chains, less one, without the cache miss of reading it. */
  private int mask = MIN_CHAINS - 1;

  private int size;

  Segment(int sharedBits) {
    this.sharedBits = sharedBits;
    this.shift = shiftFor(MIN_CHAINS);
  }

  @Nullable Entry<V> chain(int hash) {
    return chains[indexOf(hash)];
  }

  /** The first hash that belongs to a later chain. */
  long endOfChain(long hash) {
    return ((hash >>> shift) + 1) << shift;
  }

  @Nullable Entry<V> find(Key key) {
    Entry<V> entry = chain(key.hashCode());
    while (entry != null && !entry.has(key)) {
      entry = entry.next;
    }
    return entry;
  }

  void insert(Key key, Entry<V> entry) {
    Entry<V> before = lastBefore(key);
    entry.next = before == null ? chain(entry.hash) : before.next;
    link(before, entry.hash, entry);
    if (++size > chains.length / 2 && shift > 0) {
      resize(chains.length * 2);
    }
  }

  @Nullable Entry<V> remove(Key key) {
    Entry<V> before = lastBefore(key);
    Entry<V> entry = before == null ? chain(key.hashCode()) : before.next;
    if (entry == null || !entry.has(key)) {
      return null;
    }
    link(before, entry.hash, entry.next);
    if (--size < chains.length / 16) {
      resize(chains.length / 4);
    }
    return entry;
  }

  private @Nullable Entry<V> lastBefore(Key key) {
    Entry<V> before = null;
    for (Entry<V> at = chain(key.hashCode()); at != null && at.isBefore(key); at = at.next) {
      before = at;
    }
    return before;
  }

  private void link(@Nullable Entry<V> before, int hash, @Nullable Entry<V> entry) {
    if (before == null) {
      chains[indexOf(hash)] = entry;
    } else {
      before.next = entry;
    }
  }

  /** The old chains, end to end, are in order, so each new chain is one stretch of them. */
  private void resize(int length) {
    @Nullable Entry<V>[] old = chains;
    chains = noChains(length);
    shift = shiftFor(length);
    mask = length - 1;
    Entry<V> last = null;
    for (Entry<V> first : old) {
      for (Entry<V> entry = first; entry != null; ) {
        Entry<V> next = entry.next;
        entry.next = null;
        link(chain(entry.hash) == null ? null : last, entry.hash, entry);
        last = entry;
        entry = next;
      }
    }
  }

  private int indexOf(int hash) {
    return (hash >>> shift) & mask;
  }

  private int shiftFor(int length) {
    return Integer.SIZE - sharedBits - Integer.numberOfTrailingZeros(length);
  }

  @SuppressWarnings("unchecked")
  static <V> @Nullable Entry<V>[] noChains(int length) {
    return (Entry<V>[]) new Entry<?>[length];
  }
}
