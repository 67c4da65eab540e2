package dev.curia.replication.store;

import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.server.LiveCodec;
import dev.curia.replication.server.Room;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * How the values of an ordinary machine are held. A cell is a value's bytes, or else a {@link Live}
 * object: one that a command has in hand, or a large one that was edited.
 */
final class Cells<V> implements LiveCodec<Object> {
  private final Codec<V> codec;
  private final boolean normalizes;
  private final UnaryOperator<byte[]> mask;

  /**
   * A value as an object.
   *
   * @param length that of its bytes when they were last measured, which replicas agree on
   * @param author names the last command that changed it
   */
  record Live(Object value, int length, Supplier<String> author) {}

  Cells(Codec<V> codec) {
    this(codec, false, UnaryOperator.identity());
  }

  private Cells(Codec<V> codec, boolean normalizes, UnaryOperator<byte[]> mask) {
    this.codec = codec;
    this.normalizes = normalizes && !codec.isLossless();
    this.mask = mask;
  }

  /** For a digest: an object is encoded as it would be after a restart, and bytes are masked. */
  Cells<V> compared(UnaryOperator<byte[]> mask) {
    return new Cells<>(codec, true, mask);
  }

  static int length(Object cell) {
    return cell instanceof Live live ? live.length : ((byte[]) cell).length;
  }

  static long weight(int length) {
    return length + Room.paddingBytes(length);
  }

  @SuppressWarnings("unchecked")
  V value(Object cell) {
    return cell instanceof Live live
        ? (V) live.value
        : Objects.requireNonNull(codec.decode(new Decoder((byte[]) cell)), "a decoded value");
  }

  /** Writes a value that is about to be stored. One that could never be read again fails now. */
  void encodeChecked(V value, Encoder out) {
    int start = out.size();
    codec.encode(value, out);
    if (!codec.isLossless()) {
      Decoder written = new Decoder(out.array(), start, out.size() - start);
      Objects.requireNonNull(codec.decode(written), "a decoded value");
    }
  }

  byte[] bytes(Object cell) {
    if (!(cell instanceof Live live)) {
      return mask.apply((byte[]) cell);
    }
    try {
      byte[] bytes = encoded(value(live));
      // A map that has been edited may give its entries in another order than one read from disk.
      return normalizes ? encoded(value(bytes)) : bytes;
    } catch (Exception | StackOverflowError e) {
      throw new UnwritableValueException(live.author.get(), e);
    }
  }

  byte[] encoded(V value) {
    Encoder out = new Encoder();
    codec.encode(value, out);
    return out.toBytes();
  }

  @Override
  public void encode(Object cell, Encoder out) {
    byte[] bytes = bytes(cell);
    out.raw(bytes, 0, bytes.length);
  }

  @Override
  public Object decode(Decoder in) {
    return checked(in.rest());
  }

  /**
   * A program whose codec cannot read what is stored must not start, and fail command by command.
   */
  private byte[] checked(byte[] bytes) {
    V _ = value(bytes);
    return bytes;
  }

  /** An object always goes in pieces, since only they carry its measured length. */
  @Override
  public long heapBytes(Object cell) {
    return cell instanceof Live ? Math.max(length(cell), Copy.WHOLE_BYTES + 1) : length(cell);
  }

  @Override
  public Pieces split(Object cell) {
    Queue<byte[]> pieces = new ArrayDeque<>(2);
    pieces.add(bytes(cell));
    if (cell instanceof Live live) {
      pieces.add(new Encoder().varint(live.length).toBytes());
    }
    return pieces::poll;
  }

  @Override
  public Assembly<Object> assemble() {
    return new Assembly<>() {
      private @Nullable Object cell;

      @Override
      public void add(byte[] piece) {
        cell =
            cell == null
                ? checked(piece)
                : new Live(value(cell), (int) new Decoder(piece).varint(), () -> "");
      }

      @Override
      public Object finish() {
        return Objects.requireNonNull(cell);
      }
    };
  }
}
