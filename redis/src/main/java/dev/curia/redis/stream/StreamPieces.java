package dev.curia.redis.stream;

import static java.util.Objects.requireNonNull;

import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.MalformedException;
import dev.curia.replication.server.LiveCodec;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of a stream. Each piece starts with its kind: the stream's counts; an entry's id,
 * which a piece of its words follows; a group; a consumer of that group; a delivery to that
 * consumer.
 */
public final class StreamPieces implements LiveCodec.Pieces {
  private static final int COUNTS = 'S';
  private static final int ENTRY = 'E';
  private static final int GROUP = 'G';
  private static final int CONSUMER = 'C';
  private static final int DELIVERY = 'D';

  private final StreamState stream;
  private int entries = -1;
  private int groups;
  private int consumers;
  private int deliveries;
  private @Nullable ConsumerGroup group;
  private @Nullable GroupConsumer consumer;
  private byte @Nullable [] words;

  public StreamPieces(StreamState stream) {
    this.stream = stream;
  }

  @Override
  public byte @Nullable [] next() {
    if (words != null) {
      byte[] due = words;
      words = null;
      return due;
    }
    Encoder out = new Encoder(40);
    if (entries < 0) {
      entries = 0;
      stream
          .maxDeletedId()
          .encode(stream.lastId().encode(out.int8(COUNTS)))
          .varint(stream.entriesAdded());
    } else if (entries < stream.entries().size()) {
      StreamEntry entry = stream.entries().at(entries++);
      entry.key().encode(out.int8(ENTRY));
      words = entry.packed;
    } else if (group != null && consumer != null && deliveries < consumer.pending().size()) {
      Delivery delivery = requireNonNull(group.pending().find(consumer.pending().at(deliveries++)));
      delivery.key().encode(out.int8(DELIVERY)).varint(delivery.millis()).varint(delivery.count());
    } else if (group != null && consumers < group.consumers().size()) {
      consumer = group.consumers().at(consumers++);
      deliveries = 0;
      out.int8(CONSUMER).bytes(consumer.key().toBytes());
      out.int64(consumer.seenMillis()).int64(consumer.activeMillis());
    } else if (groups < stream.groups().size()) {
      group = stream.groups().at(groups++);
      consumers = 0;
      group
          .lastId()
          .encode(out.int8(GROUP).bytes(group.key().toBytes()))
          .int64(group.entriesRead());
    } else {
      return null;
    }
    return out.toBytes();
  }

  /** Puts a stream together again. */
  public static final class Assembly implements LiveCodec.Assembly<StreamState> {
    private StreamState stream = StreamState.EMPTY;
    private @Nullable StreamId entryId;
    private @Nullable ConsumerGroup group;
    private @Nullable Key consumer;

    @Override
    public void add(byte[] piece) {
      if (entryId != null) {
        stream = stream.withEntries(stream.entries().with(new StreamEntry(entryId, piece)));
        entryId = null;
        return;
      }
      Decoder in = new Decoder(piece);
      switch (in.int8()) {
        case COUNTS ->
            stream = stream.withCounts(StreamId.decode(in), StreamId.decode(in), in.varint());
        case ENTRY -> entryId = StreamId.decode(in);
        case GROUP -> {
          stream = finish();
          group = new ConsumerGroup(Key.wrap(in.bytes()), StreamId.decode(in), in.int64());
        }
        case CONSUMER -> {
          consumer = Key.wrap(in.bytes());
          group = requireNonNull(group).with(new GroupConsumer(consumer, in.int64(), in.int64()));
        }
        case DELIVERY ->
            group =
                requireNonNull(group)
                    .delivering(
                        StreamId.decode(in), requireNonNull(consumer), in.varint(), in.varint());
        default ->
            throw new MalformedException("a stream has a piece of the unknown kind " + piece[0]);
      }
    }

    @Override
    public StreamState finish() {
      return group == null ? stream : stream.withGroups(stream.groups().with(group));
    }
  }
}
