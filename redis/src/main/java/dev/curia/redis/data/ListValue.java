package dev.curia.redis.data;

import dev.curia.redis.budget.Cost;
import dev.curia.redis.collection.Ring;
import java.util.Arrays;
import java.util.function.IntConsumer;

/** A list in a ring: constant time at both ends and by index. */
public final class ListValue extends CollectionValue {
  private static final int ELEMENT_OVERHEAD_BYTES = 28;

  Ring<byte[]> ring = new Ring<>();

  ListValue(Changes changes) {
    super(changes, 48);
  }

  @Override
  public int size() {
    return ring.size();
  }

  public byte[] get(int index) {
    byte[] element = ring.get(index);
    visit(Cost.ELEMENT, element.length);
    return element;
  }

  public void set(int index, byte[] element) {
    keep(ELEMENT_OVERHEAD_BYTES, element.length);
    if (needsUndo()) {
      byte[] old = ring.get(index);
      changes.onUndo(() -> replace(index, old));
    }
    replace(index, element);
  }

  private void replace(int index, byte[] element) {
    count(-1, 0, ring.get(index));
    count(1, 0, element);
    ring.set(index, element);
  }

  public void push(boolean left, byte[] element) {
    changes.budget.spend(Cost.ELEMENT);
    keep(ELEMENT_OVERHEAD_BYTES, element.length);
    if (needsUndo()) {
      changes.onUndo(() -> take(left));
    }
    add(left, element);
  }

  private void add(boolean left, byte[] element) {
    ring.push(left, element);
    count(1, ELEMENT_OVERHEAD_BYTES, element);
  }

  public byte[] pop(boolean left) {
    byte[] element = get(left ? 0 : size() - 1);
    if (needsUndo()) {
      changes.onUndo(() -> add(left, element));
    }
    return take(left);
  }

  private byte[] take(boolean left) {
    byte[] element = ring.pop(left);
    count(-1, ELEMENT_OVERHEAD_BYTES, element);
    return element;
  }

  /** Drops so many elements from one end. */
  public void drop(boolean left, int count) {
    if (count > 1) {
      saveWhole(count);
    }
    for (int i = 0; i < count; i++) {
      pop(left);
    }
  }

  /** Moves the elements on the shorter side. */
  public void insert(int index, byte[] element) {
    boolean left = index * 2 < size();
    int moved = left ? index : size() - index;
    saveWhole(moved);
    push(left, element);
    for (int i = 0; i < moved; i++) {
      ring.set(from(left, i), ring.get(from(left, i + 1)));
    }
    ring.set(index, element);
  }

  /**
   * Removes up to {@code limit} equal elements nearest to one end, and returns how many.
   *
   * @param tally is told how many elements were searched
   */
  public int remove(byte[] element, long limit, boolean left, IntConsumer tally) {
    int matches = 0;
    int searched = 0;
    while (searched < size() && matches < limit) {
      matches += Arrays.equals(get(from(left, searched++)), element) ? 1 : 0;
    }
    tally.accept(searched);
    if (searched > matches && matches > 0) {
      saveWhole(searched);
      gather(element, searched, left);
    }
    drop(left, matches);
    return matches;
  }

  /** Brings the matches to one end, so that what lies past the last one need not move. */
  private void gather(byte[] element, int searched, boolean left) {
    int kept = searched - 1;
    for (int i = kept; i >= 0; i--) {
      byte[] candidate = get(from(left, i));
      if (!Arrays.equals(candidate, element)) {
        ring.set(from(left, i), element);
        ring.set(from(left, kept--), candidate);
      }
    }
  }

  private int from(boolean left, int distance) {
    return left ? distance : size() - 1 - distance;
  }

  /** One record for a change to a run of elements, and for all that this request does later. */
  private void saveWhole(int written) {
    changes.budget.spend((long) Cost.BYTE * written);
    if (!needsUndo()) {

      return;
    }
    changes.budget.keep(ring.forkBytes(written));
    Ring<byte[]> old = ring;
    long oldBytes = bytes;
    long oldPadding = paddingBytes;
    changes.onUndo(() -> {
      ring = old;
      bytes = oldBytes;
      paddingBytes = oldPadding;
    });
    ring = old.fork();
    savedIn = changes.request;
  }

  @Override
  public String type() {
    return "list";
  }

  @Override
  Value copy(Changes into) {
    ListValue copy = new ListValue(into);
    for (int i = 0; i < size(); i++) {
      copy.push(false, get(i));
    }
    return copy;
  }
}
