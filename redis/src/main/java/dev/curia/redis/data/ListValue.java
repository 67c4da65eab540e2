package dev.curia.redis.data;

import java.util.Arrays;
import java.util.function.IntConsumer;

/** A list in a ring: constant time at both ends and by index. */
public final class ListValue extends CollectionValue {
  private static final int ELEMENT_OVERHEAD_BYTES = 28;
  private static final int MIN_CAPACITY = 4;
  private static final byte[] VACANT = {};

  private byte[][] ring = new byte[MIN_CAPACITY][];
  private int head;
  private int size;
  private long bytes = 48;

  @Override
  public int size() {
    return size;
  }

  public byte[] get(int index) {
    return ring[slot(index)];
  }

  public void set(int index, byte[] element) {
    bytes += element.length - get(index).length;
    ring[slot(index)] = element;
  }

  public void push(boolean left, byte[] element) {
    insert(left ? 0 : size, element);
  }

  /** Moves the elements on the shorter side. */
  public void insert(int index, byte[] element) {
    if (size == ring.length) {
      resize(size * 2);
    }
    if (index * 2 < size) {
      head = slot(-1);
      for (int i = 0; i < index; i++) {
        ring[slot(i)] = get(i + 1);
      }
    } else {
      for (int i = size; i > index; i--) {
        ring[slot(i)] = get(i - 1);
      }
    }
    ring[slot(index)] = element;
    size++;
    bytes += ELEMENT_OVERHEAD_BYTES + element.length;
  }

  public byte[] pop(boolean left) {
    int slot = slot(left ? 0 : size - 1);
    byte[] element = ring[slot];
    ring[slot] = VACANT;
    head = left ? slot(1) : head;
    size--;
    bytes -= ELEMENT_OVERHEAD_BYTES + element.length;
    if (ring.length > MIN_CAPACITY && size < ring.length / 4) {
      resize(ring.length / 2);
    }
    return element;
  }

  /**
   * Removes up to {@code limit} equal elements nearest to one end, and returns how many.
   *
   * @param cost is told how many elements were searched
   */
  public int remove(byte[] element, long limit, boolean left, IntConsumer cost) {
    int matches = 0;
    int searched = 0;
    while (searched < size && matches < limit) {
      matches += Arrays.equals(ring[slotFrom(left, searched++)], element) ? 1 : 0;
    }
    cost.accept(searched);
    // Gather the matches at that end, so that what lies past the last one need not move.
    int kept = searched - 1;
    for (int i = kept; i >= 0 && matches > 0; i--) {
      byte[] candidate = ring[slotFrom(left, i)];
      if (!Arrays.equals(candidate, element)) {
        ring[slotFrom(left, i)] = element;
        ring[slotFrom(left, kept--)] = candidate;
      }
    }
    for (int i = 0; i < matches; i++) {
      pop(left);
    }
    return matches;
  }

  private int slotFrom(boolean left, int distance) {
    return slot(left ? distance : size - 1 - distance);
  }

  private int slot(int index) {
    return (head + index) & (ring.length - 1);
  }

  private void resize(int capacity) {
    byte[][] resized = new byte[capacity][];
    for (int i = 0; i < size; i++) {
      resized[i] = get(i);
    }
    ring = resized;
    head = 0;
  }

  @Override
  public String type() {
    return "list";
  }

  @Override
  public long bytes() {
    return bytes;
  }

  @Override
  public Value copy() {
    ListValue copy = new ListValue();
    for (int i = 0; i < size; i++) {
      copy.push(false, get(i));
    }
    return copy;
  }
}
