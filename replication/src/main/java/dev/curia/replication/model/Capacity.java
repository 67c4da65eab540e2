package dev.curia.replication.model;

import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.server.Room;

/**
 * The memory of one replica, or of a cluster's smallest.
 *
 * @param dataBytes the most that the data may take
 * @param heapBytes the heap of which every other limit is a part
 */
public record Capacity(long dataBytes, long heapBytes) {
  /** That of a cluster which has not yet heard of any. */
  public static final Capacity UNLIMITED = new Capacity(Room.NO_LIMIT, Room.NO_LIMIT);

  /** What the JVM and the program take, however little is stored. */
  private static final long BASE_BYTES = 32 << 20;

  /**
   * That of a replica with this heap and this limit on its data, or 0 for the default of two
   * fifths. The rest is for requests, their copies and the collector, so a higher limit leaves them
   * less.
   */
  public static Capacity of(long javaHeapBytes, long dataBytes) {
    long usable = Math.max(javaHeapBytes - BASE_BYTES, javaHeapBytes / 4 * 3);
    long data = dataBytes == 0 ? usable / 5 * 2 : dataBytes;
    return new Capacity(data, Math.min(usable, (usable - data) / 3 * 5));
  }

  public Capacity min(Capacity other) {
    return new Capacity(Math.min(dataBytes, other.dataBytes), Math.min(heapBytes, other.heapBytes));
  }

  /**
   * Where new data is refused. The rest is for steps towards deleting it, as a queue's consumer
   * takes.
   */
  public long growthLimitBytes() {
    return dataBytes - dataBytes / 64;
  }

  public void encode(Encoder out) {
    out.int64(dataBytes).int64(heapBytes);
  }

  public static Capacity decode(Decoder in) {
    return new Capacity(in.int64(), in.int64());
  }
}
