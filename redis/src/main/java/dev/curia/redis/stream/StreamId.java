package dev.curia.redis.stream;

import dev.curia.redis.collection.Tree;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;

/** The id of an entry. Both numbers are unsigned. */
public record StreamId(long millis, long sequence)
    implements Comparable<StreamId>, Tree.Element<StreamId> {
  public static final StreamId MIN = new StreamId(0, 0);
  public static final StreamId MAX = new StreamId(-1, -1);

  /** The next higher id. The highest has none, and wraps. */
  public StreamId next() {
    return new StreamId(sequence == -1 ? millis + 1 : millis, sequence + 1);
  }

  /** The next lower id. The lowest has none, and wraps. */
  public StreamId previous() {
    return new StreamId(sequence == 0 ? millis - 1 : millis, sequence - 1);
  }

  public boolean isAfter(StreamId other) {
    return compareTo(other) > 0;
  }

  public Encoder encode(Encoder out) {
    return out.int64(millis).int64(sequence);
  }

  public static StreamId decode(Decoder in) {
    return new StreamId(in.int64(), in.int64());
  }

  @Override
  public int compareTo(StreamId other) {
    return millis == other.millis
        ? Long.compareUnsigned(sequence, other.sequence)
        : Long.compareUnsigned(millis, other.millis);
  }

  @Override
  public StreamId key() {
    return this;
  }

  @Override
  public long bytes() {
    return 40;
  }

  @Override
  public String toString() {
    return Long.toUnsignedString(millis) + "-" + Long.toUnsignedString(sequence);
  }
}
