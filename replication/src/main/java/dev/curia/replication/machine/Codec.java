package dev.curia.replication.machine;

import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * Turns values into bytes and back. Commands and stored values are kept on disk in this form, so a
 * later version of a codec must still read what an earlier one wrote.
 *
 * @param <T> the type of the values
 */
public interface Codec<T> {
  /** Eight bytes. */
  Codec<Long> LONG = of((value, out) -> out.int64(value), Decoder::int64);

  /** A length and UTF-8. */
  Codec<String> STRING = of((value, out) -> out.string(value), Decoder::string);

  /** A length and the bytes. */
  Codec<byte[]> BYTES = of((value, out) -> out.bytes(value), Decoder::bytes);

  /** Writes the value. */
  void encode(T value, Encoder out);

  /**
   * Reads one value, which later calls must not change. The decoder ends where the value's bytes
   * end.
   */
  T decode(Decoder in);

  /** The codec made of these two functions. */
  static <T> Codec<T> of(BiConsumer<T, Encoder> encode, Function<Decoder, T> decode) {
    return new Codec<>() {
      @Override
      public void encode(T value, Encoder out) {
        encode.accept(value, out);
      }

      @Override
      public T decode(Decoder in) {
        return decode.apply(in);
      }
    };
  }
}
