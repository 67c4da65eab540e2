package dev.curia.replication.codec;

import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Key;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The forms of types that hold no others. */
final class Scalars {
  private static final Map<Class<?>, Form> FORMS = new HashMap<>();

  static {
    add(boolean.class, Boolean.class, false, Encoder::bool, Decoder::bool);
    add(byte.class, Byte.class, (byte) 0, (out, value) -> out.int8(value), in -> (byte) in.int8());
    add(
        short.class,
        Short.class,
        (short) 0,
        (out, value) -> out.int32(value),
        in -> (short) in.int32());
    add(
        char.class,
        Character.class,
        (char) 0,
        (out, value) -> out.int32(value),
        in -> (char) in.int32());
    add(int.class, Integer.class, 0, Encoder::int32, Decoder::int32);
    add(long.class, Long.class, 0L, Encoder::int64, Decoder::int64);
    add(
        float.class,
        Float.class,
        0f,
        (out, value) -> out.float64(value),
        in -> (float) in.float64());
    add(double.class, Double.class, 0d, Encoder::float64, Decoder::float64);
    add(String.class, Encoder::string, Decoder::string);
    add(byte[].class, Encoder::bytes, Decoder::bytes);
    add(Key.class, (out, key) -> out.bytes(key.toBytes()), in -> Key.wrap(in.bytes()));
    add(
        BigInteger.class,
        (out, value) -> out.bytes(value.toByteArray()),
        in -> new BigInteger(in.bytes()));
    add(
        BigDecimal.class,
        (out, value) -> out.bytes(value.unscaledValue().toByteArray()).int32(value.scale()),
        in -> new BigDecimal(new BigInteger(in.bytes()), in.int32()));
    add(
        UUID.class,
        (out, id) -> out.int64(id.getMostSignificantBits()).int64(id.getLeastSignificantBits()),
        in -> new UUID(in.int64(), in.int64()));
    add(
        Instant.class,
        (out, time) -> out.int64(time.getEpochSecond()).int32(time.getNano()),
        in -> Instant.ofEpochSecond(in.int64(), in.int32()));
    add(
        Duration.class,
        (out, span) -> out.int64(span.getSeconds()).int32(span.getNano()),
        in -> Duration.ofSeconds(in.int64(), in.int32()));
    add(
        LocalDate.class,
        (out, day) -> out.int64(day.toEpochDay()),
        in -> LocalDate.ofEpochDay(in.int64()));
  }

  private Scalars() {}

  static @Nullable Form of(Class<?> type) {
    return FORMS.get(type);
  }

  private static <T> void add(
      Class<T> type, BiConsumer<Encoder, T> writer, Function<Decoder, T> reader) {
    FORMS.put(type, new Scalar<>(type, null, writer, reader));
  }

  private static <T> void add(
      Class<T> primitive,
      Class<T> box,
      T zero,
      BiConsumer<Encoder, T> writer,
      Function<Decoder, T> reader) {
    FORMS.put(primitive, new Scalar<>(box, zero, writer, reader));
    add(box, writer, reader);
  }

  private record Scalar<T>(
      Class<T> type,
      @Nullable Object absent,
      BiConsumer<Encoder, T> writer,
      Function<Decoder, T> reader)
      implements Form {
    @Override
    public void write(Object value, Encoder out, int depth) {
      writer.accept(out, type.cast(value));
    }

    @Override
    public Object read(Decoder in, int depth) {
      return reader.apply(in);
    }
  }
}
