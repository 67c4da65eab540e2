package dev.curia.replication.server;

import dev.curia.replication.machine.Status;

/**
 * The memory that one command may take. It is the same on every replica.
 *
 * @param limitBytes the cluster's limit on its data
 * @param heapBytes the heap of its smallest member
 * @param freeBytes how much the command may add to the data
 * @param reserveBytes how much more it may add if it is a step towards deleting data
 * @param isExact whether that is all the room that is left. If not, it is a share, and the same
 *     command with {@code Keys.all} would get the whole
 */
public record Room(
    long limitBytes, long heapBytes, long freeBytes, long reserveBytes, boolean isExact) {
  /** More than any heap, and still safe to add to. */
  public static final long NO_LIMIT = Status.Memory.UNLIMITED.limitBytes();

  /** The room where nothing is limited. */
  public static final Room UNLIMITED = new Room(NO_LIMIT, NO_LIMIT, NO_LIMIT, 0, true);

  private static final int ARRAY_HEADER_BYTES = 16;
  private static final int LARGE_ARRAY_BYTES = 256 << 10;
  private static final int REGION_BYTES = 16 << 20;

  /**
   * The heap that an array of this length may waste. The JVM's usual collector gives a large array
   * whole regions, whose size is a power of two.
   */
  public static long paddingBytes(int length) {
    long size = (long) length + ARRAY_HEADER_BYTES;
    if (size <= LARGE_ARRAY_BYTES) {
      return 0;
    }
    return size <= REGION_BYTES
        ? 2 * Long.highestOneBit(size - 1) - size
        : -size & (REGION_BYTES - 1);
  }
}
