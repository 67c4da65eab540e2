package dev.curia.replication.machine;

import java.util.Arrays;

/** The keys that a command reads and writes. A written key may also be read. Immutable. */
public final class Keys {
  private static final int[] NO_SLOTS = {};
  private static final Keys ALL = new Keys(NO_SLOTS, NO_SLOTS);
  private static final Keys NONE = new Keys(NO_SLOTS, NO_SLOTS);

  private final int[] read;
  private final int[] written;

  private Keys(int[] read, int[] written) {
    this.read = read;
    this.written = written;
  }

  /** Every key. Such a command may also count and scan the keys, and waits for all others. */
  public static Keys all() {
    return ALL;
  }

  /** No key. */
  public static Keys none() {
    return NONE;
  }

  /** Keys that the command may read and change. */
  public static Keys writing(String... names) {
    return writing(named(names));
  }

  /** Keys that the command may read and change. */
  public static Keys writing(Key... keys) {
    return new Keys(NO_SLOTS, slots(keys));
  }

  /** Keys that the command only reads. */
  public static Keys reading(String... names) {
    return reading(named(names));
  }

  /** Keys that the command only reads. */
  public static Keys reading(Key... keys) {
    return new Keys(slots(keys), NO_SLOTS);
  }

  /**
   * A range that the command may scan and change. Unless all its keys begin with one <code>{tag}
   * </code>, that is the same as {@link #all}.
   */
  public static Keys writing(Range range) {
    return range.hasOneSlot() ? writing(range.start()) : ALL;
  }

  /** A range that the command only scans, and likewise. */
  public static Keys reading(Range range) {
    return range.hasOneSlot() ? reading(range.start()) : ALL;
  }

  /** These keys and the others. */
  public Keys and(Keys other) {
    return isAll() || other.isAll()
        ? ALL
        : new Keys(joined(read, other.read), joined(written, other.written));
  }

  /** Whether this is {@link #all}. */
  public boolean isAll() {
    return this == ALL;
  }

  /** Whether a command with these keys may read the key. */
  public boolean mayRead(Key key) {
    return mayWrite(key) || Arrays.binarySearch(read, key.slot()) >= 0;
  }

  /** Whether a command with these keys may scan the range. */
  public boolean mayRead(Range range) {
    return isAll() || (range.hasOneSlot() && mayRead(range.start()));
  }

  /** Whether a command with these keys may change the key. */
  public boolean mayWrite(Key key) {
    return isAll() || Arrays.binarySearch(written, key.slot()) >= 0;
  }

  boolean hasOneSlot() {
    if (read.length == 0 || written.length == 0) {
      int[] slots = read.length == 0 ? written : read;
      return slots.length > 0 && slots[0] == slots[slots.length - 1];
    }
    return read[0] == written[written.length - 1] && written[0] == read[read.length - 1];
  }

  int[] readSlots() {
    return read.length == 0 ? read : read.clone();
  }

  int[] writtenSlots() {
    return written.clone();
  }

  private static Key[] named(String[] names) {
    Key[] keys = new Key[names.length];
    for (int i = 0; i < keys.length; i++) {
      keys[i] = Key.of(names[i]);
    }
    return keys;
  }

  private static int[] slots(Key[] keys) {
    int[] slots = new int[keys.length];
    for (int i = 0; i < slots.length; i++) {
      slots[i] = keys[i].slot();
    }
    Arrays.sort(slots);
    return slots;
  }

  private static int[] joined(int[] first, int[] second) {
    int[] slots = Arrays.copyOf(first, first.length + second.length);
    System.arraycopy(second, 0, slots, first.length, second.length);
    Arrays.sort(slots);
    return slots;
  }
}
