package dev.curia.replication.store;

import dev.curia.replication.machine.Key;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The entries whose hashes share their top bits, in sorted chains chosen by the next bits.
 *
 * <p>The hash is part of the format, so anyone can choose keys that share a chain. A segment that
 * meets a long chain is searched through a tree from then on.
 */
final class Segment<V> {
  private static final int MIN_CHAINS = 2;
  private static final int LONG_CHAIN = 32;
  private static final byte[] FIRST_KEY = {};

  private final int sharedBits;
  private @Nullable TableEntry<V>[] chains = noChains(MIN_CHAINS);
  private int shift;

  /** The length of the chains, less one, without the cache miss of reading it. */
  private int mask = MIN_CHAINS - 1;

  private int size;
  private @Nullable TreeSet<TableEntry<V>> tree;

  Segment(int sharedBits) {
    this.sharedBits = sharedBits;
    this.shift = shiftFor(MIN_CHAINS);
  }

  @Nullable TableEntry<V> chain(int hash) {
    return chains[indexOf(hash)];
  }

  /** The first hash that belongs to a later chain. */
  long endOfChain(long hash) {
    return ((hash >>> shift) + 1) << shift;
  }

  @Nullable TableEntry<V> find(Key key) {
    if (tree != null) {
      TableEntry<V> entry = tree.ceiling(probe(key.hashCode(), key.toBytes()));
      return entry != null && entry.has(key) ? entry : null;
    }
    TableEntry<V> entry = chain(key.hashCode());
    for (int steps = 0; entry != null && !entry.has(key); entry = entry.next) {
      if (++steps == LONG_CHAIN) {
        plantTree();
        return find(key);
      }
    }
    return entry;
  }

  private void plantTree() {
    TreeSet<TableEntry<V>> all = new TreeSet<>();
    for (TableEntry<V> first : chains) {
      for (TableEntry<V> entry = first; entry != null; entry = entry.next) {
        all.add(entry);
      }
    }
    tree = all;
  }

  @SuppressWarnings("NullAway") // Only its place in the order is used.
  private static <V> TableEntry<V> probe(int hash, byte[] key) {
    return new TableEntry<>(hash, key, null, (char) 0, (char) 0);
  }

  boolean isCrowded() {
    return tree != null;
  }

  /** Where to start in the chain of this hash, so as to miss no entry with it or a later one. */
  @Nullable TableEntry<V> chainFrom(int hash) {
    return tree == null ? chain(hash) : inChainOf(hash, tree.ceiling(probe(hash, FIRST_KEY)));
  }

  /**
   * In a crowded segment, the first entry from this hash on that is after the given one, if any.
   */
  @Nullable TableEntry<V> next(int hash, @Nullable TableEntry<V> last) {
    TreeSet<TableEntry<V>> all = Objects.requireNonNull(tree);
    return last != null && last.hash == hash
        ? all.higher(last)
        : all.ceiling(probe(hash, FIRST_KEY));
  }

  private @Nullable TableEntry<V> inChainOf(int hash, @Nullable TableEntry<V> entry) {
    return entry != null && indexOf(entry.hash) == indexOf(hash) ? entry : null;
  }

  void insert(Key key, TableEntry<V> entry) {
    TableEntry<V> before = lastBefore(key);
    entry.next = before == null ? chain(entry.hash) : before.next;
    link(before, entry.hash, entry);
    if (tree != null) {
      tree.add(entry);
    }
    if (++size > chains.length / 2 && shift > 0) {
      resize(chains.length * 2);
    }
  }

  @Nullable TableEntry<V> remove(Key key) {
    TableEntry<V> entry = find(key);
    if (entry == null) {
      return null;
    }
    link(lastBefore(key), entry.hash, entry.next);
    if (tree != null) {
      tree.remove(entry);
      tree = tree.isEmpty() ? null : tree;
    }
    if (--size < chains.length / 16) {
      resize(chains.length / 4);
    }
    return entry;
  }

  private @Nullable TableEntry<V> lastBefore(Key key) {
    if (tree != null) {
      return inChainOf(key.hashCode(), tree.lower(probe(key.hashCode(), key.toBytes())));
    }
    TableEntry<V> before = null;
    for (TableEntry<V> at = chain(key.hashCode()); at != null && at.isBefore(key); at = at.next) {
      before = at;
    }
    return before;
  }

  private void link(@Nullable TableEntry<V> before, int hash, @Nullable TableEntry<V> entry) {
    if (before == null) {
      chains[indexOf(hash)] = entry;
    } else {
      before.next = entry;
    }
  }

  /** The old chains, end to end, are in order, so each new chain is one stretch of them. */
  private void resize(int length) {
    @Nullable TableEntry<V>[] old = chains;
    chains = noChains(length);
    shift = shiftFor(length);
    mask = length - 1;
    TableEntry<V> last = null;
    for (TableEntry<V> first : old) {
      for (TableEntry<V> entry = first; entry != null; ) {
        TableEntry<V> next = entry.next;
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
  static <V> @Nullable TableEntry<V>[] noChains(int length) {
    return (TableEntry<V>[]) new TableEntry<?>[length];
  }
}
