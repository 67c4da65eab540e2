package dev.curia.redis.data;

import static java.util.Objects.requireNonNull;

import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.server.LiveCodec;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Values in pieces. The first is a {@link ValueCodec#header}, with a string's length. Then come the
 * string's bytes, or the elements, or each member's name with any value or score.
 */
final class ValuePieces {
  private ValuePieces() {}

  static LiveCodec.Pieces split(Value value) {
    Encoder header = ValueCodec.header(value, new Encoder(32));
    LiveCodec.Pieces content = () -> null;
    if (value instanceof StringValue string) {
      header.varint(string.length());
      content = new FrozenString(string);
    } else if (value instanceof ListValue list) {
      content = new Elements<>(list.ring.fork(), element -> element, null);
    } else if (value instanceof SetValue set) {
      content = new Elements<>(set.inOrder.fork(), Member::name, null);
    } else if (value instanceof HashValue hash) {
      content = new Elements<>(hash.inOrder.fork(), Member::name, HashValue.Field::value);
    } else if (value instanceof SortedSetValue set) {
      content =
          new Elements<>(
              set.inOrder.fork(),
              Member::name,
              member -> new Encoder(Double.BYTES).float64(member.score).array());
    }
    return new Headed(header.toBytes(), content);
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
    private final Function<T, byte[]> first;
    private final @Nullable Function<T, byte[]> second;
    private int index;
    private boolean isHalfway;

    Elements(Ring<T> ring, Function<T, byte[]> first, @Nullable Function<T, byte[]> second) {
      this.ring = ring;
      this.first = first;
      this.second = second;
    }

    @Override
    public byte @Nullable [] next() {
      if (index == ring.size()) {
        return null;
      } else if (second == null) {
        return first.apply(ring.get(index++));
      }
      isHalfway = !isHalfway;
      return isHalfway ? first.apply(ring.get(index)) : second.apply(ring.get(index++));
    }
  }

  /** Puts a value together again. */
  static final class Assembly implements LiveCodec.Assembly<Value> {
    private @Nullable Value value;
    private byte @Nullable [] name;
    private int filled;

    @Override
    public void add(byte[] piece) {
      if (value == null) {
        value =
            ValueCodec.afterHeader(
                new Decoder(piece), in -> new byte[Math.toIntExact(in.varint())]);
      } else if (value instanceof StringValue string) {
        System.arraycopy(piece, 0, string.array, filled, piece.length);
        filled += piece.length;
      } else if (value instanceof ListValue list) {
        list.push(false, piece);
      } else if (value instanceof SetValue set) {
        set.append(new Member(piece));
      } else if (name == null) {
        name = piece;
      } else if (value instanceof HashValue hash) {
        hash.add(name, piece);
        name = null;
      } else {
        ((SortedSetValue) value).add(name, new Decoder(piece).float64());
        name = null;
      }
    }

    @Override
    public Value finish() {
      return requireNonNull(value);
    }
  }
}
