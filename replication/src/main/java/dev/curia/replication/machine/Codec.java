package dev.curia.replication.machine;

import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * Turns values into bytes and back. Commands and stored values are kept on disk in this form, so a
 * later version of a codec must still read what an earlier one wrote. Replicas compare their values
 * as bytes, so equal values must give equal bytes in every process.
 *
 * @param <T> the type of the values
 */
public interface Codec<T> {
  /** Eight bytes. */
  Codec<Long> LONG = lossless((value, out) -> out.int64(value), Decoder::int64);

  /** A length and UTF-8. */
  Codec<String> STRING = of((value, out) -> out.string(value), Decoder::string);

  /** A length and the bytes. */
  Codec<byte[]> BYTES = lossless((value, out) -> out.bytes(value), Decoder::bytes);

  /** Writes the value. */
  void encode(T value, Encoder out);

  /**
   * Reads one value, which later calls must not change. The decoder ends where the value's bytes
   * end, and a command must use them all.
   */
  T decode(Decoder in);

  /**
   * Whether every value is sure to be read back as it was. If not, each command is replaced by its
   * decoded form before it is sent, so that whatever the codec loses is lost alike on every
   * replica.
   */
  default boolean isLossless() {
    return false;
  }

  /** The codec made of these two functions. */
  static <T> Codec<T> of(BiConsumer<T, Encoder> encode, Function<Decoder, T> decode) {
    return of(encode, decode, false);
  }

  /** Like {@link #of}, with the promise of {@link #isLossless}. */
  static <T> Codec<T> lossless(BiConsumer<T, Encoder> encode, Function<Decoder, T> decode) {
    return of(encode, decode, true);
  }

  private static <T> Codec<T> of(
      BiConsumer<T, Encoder> encode, Function<Decoder, T> decode, boolean lossless) {
    return new Codec<>() {
      @Override
      public boolean isLossless() {
        return lossless;
      }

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
