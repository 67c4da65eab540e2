package dev.curia.etcd.store;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * The kept changes among 64 that were made in a row. A stored value for each change would cost the
 * collector and every checkpoint about twice as much.
 */
public final class Block implements Entry {
  private static final int BITS = 6;
  private static final int OBJECT_BYTES = 192;

  private final ArrayList<Change> changes = new ArrayList<>();
  private long bytes = OBJECT_BYTES;

  static long numberOf(Change change) {
    return change.serial >>> BITS;
  }

  /** The most that adding a change can cost beside the change. */
  static int emptyBytes() {
    return OBJECT_BYTES;
  }

  public List<Change> changes() {
    return Collections.unmodifiableList(changes);
  }

  void add(Change change) {
    changes.add(change);
    bytes += change.heapBytes();
  }

  void remove(Change change) {
    changes.remove(change);
    bytes -= change.heapBytes();
    if (Integer.bitCount(changes.size()) == 1) {
      changes.trimToSize();
    }
  }

  @Override
  public long heapBytes() {
    return bytes;
  }
}
