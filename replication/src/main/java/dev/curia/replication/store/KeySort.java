package dev.curia.replication.store;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Sorts entries by their keys, four bytes at a time. Comparing whole keys would fetch two of them
 * from memory for each comparison, which takes seconds for a million.
 */
final class KeySort<V> {
  private static final int FEW = 32;
  private static final int MAX_DEPTH = 256;
  private static final int STEPS_PER_PULSE = 4096;

  private final Runnable pulse;
  private int steps;

  KeySort(Runnable pulse) {
    this.pulse = pulse;
  }

  /** Sorts entries whose keys agree in their first {@code depth} bytes, with zeros past an end. */
  void sort(List<TableEntry<V>> entries, int depth) {
    if (entries.size() <= FEW || depth >= MAX_DEPTH) {
      entries.sort((first, second) -> {
        step();
        return Arrays.compareUnsigned(first.key, second.key);
      });
      return;
    }
    long[] places = new long[entries.size()];
    for (int i = 0; i < places.length; i++) {
      step();
      places[i] = (long) fourBytes(entries.get(i).key, depth) << 32 | i;
    }
    Arrays.sort(places);
    List<TableEntry<V>> before = new ArrayList<>(entries);
    int tiedFrom = 0;
    for (int i = 0; i < places.length; i++) {
      step();
      entries.set(i, before.get((int) places[i]));
      if (i + 1 == places.length || places[i + 1] >> 32 != places[i] >> 32) {
        if (i > tiedFrom) {
          sort(entries.subList(tiedFrom, i + 1), depth + 4);
        }
        tiedFrom = i + 1;
      }
    }
  }

  /** As a signed number that is ordered as the bytes are. */
  private static int fourBytes(byte[] key, int from) {
    int bytes = 0;
    for (int at = from; at < from + 4; at++) {
      bytes = bytes << 8 | (at < key.length ? key[at] & 0xff : 0);
    }
    return bytes ^ Integer.MIN_VALUE;
  }

  private void step() {
    if (++steps % STEPS_PER_PULSE == 0) {
      pulse.run();
    }
  }
}
