package dev.curia.replication.machine;

/** The slots by which commands are ordered. A state machine has no need of them. */
public final class KeySlots {
  private KeySlots() {}

  /** Those of the keys that are only read, in order. Empty for {@link Keys#all}. */
  public static int[] read(Keys keys) {
    return keys.readSlots();
  }

  /** Those of the written keys, in order. Empty for {@link Keys#all}. */
  public static int[] written(Keys keys) {
    return keys.writtenSlots();
  }

  /** Whether the keys all have the same slot. */
  public static boolean isOne(Keys keys) {
    return keys.hasOneSlot();
  }
}
