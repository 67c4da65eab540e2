package dev.curia.redis.stream;

import dev.curia.redis.collection.Tree;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.server.Room;
import java.util.List;

/** One entry. Its fields and values lie in one array: their number, then each with its length. */
public final class StreamEntry implements Tree.Element<StreamId> {
  private static final int OVERHEAD_BYTES = 120;

  private final StreamId id;
  final byte[] packed;

  StreamEntry(StreamId id, byte[] packed) {
    this.id = id;
    this.packed = packed;
  }

  /** The entry with these fields and values, in turn. */
  public static StreamEntry of(StreamId id, List<byte[]> words) {
    Encoder out = new Encoder().varint(words.size());
    words.forEach(out::bytes);
    return new StreamEntry(id, out.toBytes());
  }

  /** A decoder of the number of fields and values, and then of each. */
  public Decoder words() {
    return new Decoder(packed);
  }

  @Override
  public StreamId key() {
    return id;
  }

  @Override
  public long bytes() {
    return OVERHEAD_BYTES + packed.length + Room.paddingBytes(packed.length);
  }
}
