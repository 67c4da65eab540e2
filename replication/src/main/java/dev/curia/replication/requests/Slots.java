package dev.curia.replication.requests;

import dev.curia.replication.caesar.model.Footprint;
import dev.curia.replication.machine.KeySlots;
import dev.curia.replication.machine.Keys;
import java.util.Arrays;

/** Gathers the slots of a batch, until there are so many that it is cheaper to say ALL. */
final class Slots {
  private static final int LONG_LINK_FACTOR = 16;

  private final int shortLinkLimit;
  private final Bag read = new Bag();
  private final Bag written = new Bag();
  private int limit;
  private boolean all;

  private static final class Bag {
    private int[] slots = new int[16];
    private int size;

    void add(int slot) {
      if (size == slots.length) {
        slots = Arrays.copyOf(slots, 2 * size);
      }
      if (size == 0 || slots[size - 1] != slot) {
        slots[size++] = slot;
      }
    }

    int[] drain() {
      int[] sorted = Arrays.copyOf(slots, size);
      Arrays.sort(sorted);
      size = 0;
      return sorted;
    }
  }

  Slots(int shortLinkLimit) {
    this.shortLinkLimit = shortLinkLimit;
    this.limit = shortLinkLimit;
  }

  /** On long links a needless conflict costs a round trip, which is worth more than the CPU. */
  void setWide(boolean wide) {
    limit = wide ? LONG_LINK_FACTOR * shortLinkLimit : shortLinkLimit;
  }

  void add(Keys keys) {
    all |= keys.isAll();
    if (!all) {
      for (int slot : KeySlots.read(keys)) {
        add(read, slot);
      }
      for (int slot : KeySlots.written(keys)) {
        add(written, slot);
      }
    }
  }

  private void add(Bag bag, int slot) {
    if (!all) {
      bag.add(slot);
      all = read.size + written.size > limit;
    }
  }

  /** Adds keys that are only read, however they were declared. */
  void addReads(Keys keys) {
    all |= keys.isAll();
    for (int slot : KeySlots.read(keys)) {
      add(read, slot);
    }
    for (int slot : KeySlots.written(keys)) {
      add(read, slot);
    }
  }

  /** The footprint of what was added since the last call. */
  Footprint drain() {
    if (all) {
      all = false;
      read.size = 0;
      written.size = 0;
      return Footprint.ALL;
    }
    return Footprint.of(read.drain(), written.drain());
  }
}
