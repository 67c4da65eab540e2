package dev.curia.redis.data;

import static java.util.Objects.requireNonNull;

import dev.curia.redis.collection.Ring;
import dev.curia.redis.stream.StreamPieces;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.MalformedException;
import dev.curia.replication.server.LiveCodec;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Values in pieces. The first is a {@link ValueCodec#header}, with a string's length. Then come the
 * string's bytes, or the elements, or each member's name with any value, deadline or score, or the
 * {@link StreamPieces}.
 */
final class ValuePieces {
  private ValuePieces() {}

  static LiveCodec.Pieces split(Value value) {
    Encoder header = ValueCodec.header(value, new Encoder(32));
    if (value instanceof StringValue string) {
      header.varint(string.length());
    }
    return new Headed(header.toBytes(), content(value));
  }

  static LiveCodec.Pieces content(Value value) {
    return switch (value) {
      case StringValue string -> new FrozenString(string);
      case ListValue list -> new Elements<>(list.ring, List.of(element -> element));
      case SetValue set -> new Elements<>(set.inOrder, List.of(Member::name));
      case HashValue hash ->
          new Elements<>(
              hash.inOrder,
              hash.hasDeadlines()
                  ? List.of(
                      Member::name,
                      HashValue.Field::value,
                      field -> new Encoder(Long.BYTES).int64(field.deadlineMillis()).array())
                  : List.of(Member::name, HashValue.Field::value));
      case SortedSetValue set ->
          new Elements<>(
              set.inOrder,
              List.of(
                  Member::name, member -> new Encoder(Double.BYTES).float64(member.score).array()));
      case StreamValue stream -> new StreamPieces(stream.state());
      case WatchTombstone _ -> () -> null;
    };
  }

  private static final class Headed implements LiveCodec.Pieces {
    private final LiveCodec.Pieces content;
    private byte @Nullable [] header;

    Headed(byte[] header, LiveCodec.Pieces content) {
      this.header = header;
      this.content = content;
    }

    @Override
    public byte @Nullable [] next() {
      byte[] first = header;
      header = null;
      return first == null ? content.next() : first;
    }

    @Override
    public void close() {
      content.close();
    }
  }

  private static final class Elements<T> implements LiveCodec.Pieces {
    private final Ring<T> ring;
    private final List<Function<T, byte[]>> parts;
    private int index;
    private int part;

    Elements(Ring<T> ring, List<Function<T, byte[]>> parts) {
      this.ring = ring.fork();
      this.parts = parts;
    }

    @Override
    public byte @Nullable [] next() {
      if (index == ring.size()) {
        return null;
      }
      byte[] piece = parts.get(part).apply(ring.get(index));
      if (++part == parts.size()) {
        part = 0;
        index++;
      }
      return piece;
    }
  }

  /** Puts a value together again. */
  static final class Assembly implements LiveCodec.Assembly<Value> {
    private final StreamPieces.Assembly stream = new StreamPieces.Assembly();
    private ValueCodec.@Nullable Start start;

    /** The earlier pieces of the present member. */
    private final List<byte[]> parts = new ArrayList<>(2);

    private int filled;

    /** Starts after this header, or else with one. */
    Assembly(ValueCodec.@Nullable Start start) {
      this.start = start;
    }

    @Override
    public void add(byte[] piece) {
      if (start == null) {
        start = ValueCodec.start(new Decoder(piece), in -> new byte[Math.toIntExact(in.varint())]);
        return;
      }
      switch (start.value()) {
        case StringValue string -> {
          System.arraycopy(piece, 0, string.array, filled, piece.length);
          filled += piece.length;
        }
        case ListValue list -> list.push(false, piece);
        case SetValue set -> set.append(new Member(piece));
        case StreamValue _ -> stream.add(piece);
        case Value _ when parts.size() < (start.hasFieldDeadlines() ? 2 : 1) -> parts.add(piece);
        case HashValue hash when parts.size() == 2 ->
            hash.add(parts.removeFirst(), parts.removeFirst(), new Decoder(piece).int64());
        case HashValue hash -> hash.add(parts.removeFirst(), piece, Value.FOREVER);
        case SortedSetValue set -> set.add(parts.removeFirst(), new Decoder(piece).float64());
        case WatchTombstone _ -> throw new MalformedException("a watch has content");
      }
    }

    @Override
    public Value finish() {
      Value value = requireNonNull(start).value();
      if (value instanceof StreamValue empty) {
        empty.take(stream.finish());
      }
      return value;
    }
  }
}
