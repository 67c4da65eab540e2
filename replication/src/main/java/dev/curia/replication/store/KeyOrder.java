package dev.curia.replication.store;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A store's entries in the order of their keys. They lie in blocks, so that the index takes a few
 * bytes for each entry, where a tree would take forty.
 */
final class KeyOrder<V> {
  private static final int BLOCK_ENTRIES = 128;

  /** Each block by a key that is above all earlier blocks' and no higher than its own. */
  private final TreeMap<byte[], List<TableEntry<V>>> blocks =
      new TreeMap<>(Arrays::compareUnsigned);

  /** Sorts the entries. That takes long for many, so the pulse is run now and then. */
  KeyOrder(List<TableEntry<V>> entries, Runnable pulse) {
    new KeySort<V>(pulse).sort(entries, 0);
    blocks.put(new byte[0], new ArrayList<>());
    for (int from = 0; from < entries.size(); from += BLOCK_ENTRIES) {
      blocks.put(
          from == 0 ? new byte[0] : entries.get(from).key,
          new ArrayList<>(entries.subList(from, Math.min(entries.size(), from + BLOCK_ENTRIES))));
    }
  }

  void add(TableEntry<V> entry) {
    List<TableEntry<V>> block = blockOf(entry.key).getValue();
    block.add(place(block, entry.key), entry);
    if (block.size() > BLOCK_ENTRIES) {
      List<TableEntry<V>> upper = block.subList(BLOCK_ENTRIES / 2, block.size());
      blocks.put(upper.get(0).key, new ArrayList<>(upper));
      upper.clear();
    }
  }

  void remove(TableEntry<V> entry) {
    Map.Entry<byte[], List<TableEntry<V>>> own = blockOf(entry.key);
    own.getValue().remove(place(own.getValue(), entry.key));
    if (own.getValue().size() <= BLOCK_ENTRIES / 4) {
      merge(own, blocks.higherEntry(own.getKey()));
      merge(blocks.lowerEntry(own.getKey()), own);
    }
  }

  /** An empty block always goes, or a queue's scans would pass ever more of them. */
  private void merge(
      Map.@Nullable Entry<byte[], List<TableEntry<V>>> low,
      Map.@Nullable Entry<byte[], List<TableEntry<V>>> high) {
    if (low != null
        && high != null
        && low.getValue().size() + high.getValue().size() <= BLOCK_ENTRIES) {
      low.getValue().addAll(high.getValue());
      blocks.remove(high.getKey());
    }
  }

  /** Gives the visitor each entry from this key on, until it returns false. */
  void visitFrom(byte[] key, Predicate<TableEntry<V>> visitor) {
    Map.Entry<byte[], List<TableEntry<V>>> first = blockOf(key);
    int from = place(first.getValue(), key);
    for (List<TableEntry<V>> block : blocks.tailMap(first.getKey(), true).values()) {
      for (TableEntry<V> entry : block.subList(from, block.size())) {
        if (!visitor.test(entry)) {
          return;
        }
      }
      from = 0;
    }
  }

  private Map.Entry<byte[], List<TableEntry<V>>> blockOf(byte[] key) {
    return Objects.requireNonNull(blocks.floorEntry(key));
  }

  /** The index of the first entry that is not below the key. */
  private static <V> int place(List<TableEntry<V>> block, byte[] key) {
    int low = 0;
    for (int high = block.size(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (Arrays.compareUnsigned(block.get(middle).key, key) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
