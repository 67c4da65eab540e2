package dev.curia.replication.caesar.model;

import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import java.util.Arrays;

/** The slots that a batch reads and writes. Conflict depends on two footprints and nothing else. */
public final class Footprint {
  private static final int[] NO_SLOTS = {};

  /** Conflicts with every footprint, even an empty one, so that it can serve as a barrier. */
  public static final Footprint ALL = new Footprint(NO_SLOTS, NO_SLOTS);

  public final int[] read;
  public final int[] written;

  private Footprint(int[] read, int[] written) {
    this.read = read;
    this.written = written;
  }

  /** The footprint with these slots, each array in ascending order. It takes over the arrays. */
  public static Footprint of(int[] read, int[] written) {
    return new Footprint(read.length == 0 ? NO_SLOTS : read, written);
  }

  /** Whether this is {@link #ALL}. */
  public boolean isAll() {
    return this == ALL;
  }

  /** Whether one of the two writes a slot that the other reads or writes. */
  public boolean conflictsWith(Footprint other) {
    return isAll()
        || other.isAll()
        || meet(written, other.written)
        || meet(written, other.read)
        || meet(read, other.written);
  }

  private static boolean meet(int[] first, int[] second) {
    int i = 0;
    int j = 0;
    while (i < first.length && j < second.length) {
      if (first[i] == second[j]) {
        return true;
      } else if (first[i] < second[j]) {
        i++;
      } else {
        j++;
      }
    }
    return false;
  }

  /** Writes the footprint. */
  public void encode(Encoder out) {
    out.bool(isAll());
    if (!isAll()) {
      encode(read, out);
      encode(written, out);
    }
  }

  private static void encode(int[] slots, Encoder out) {
    out.varint(slots.length);
    for (int slot : slots) {
      out.int32(slot);
    }
  }

  /** Reads a footprint. */
  public static Footprint decode(Decoder in) {
    return in.bool() ? ALL : of(decodeSlots(in), decodeSlots(in));
  }

  private static int[] decodeSlots(Decoder in) {
    int[] slots = new int[in.count()];
    for (int i = 0; i < slots.length; i++) {
      slots[i] = in.int32();
    }
    return slots;
  }

  @Override
  public String toString() {
    return isAll() ? "ALL" : "r" + Arrays.toString(read) + " w" + Arrays.toString(written);
  }
}
