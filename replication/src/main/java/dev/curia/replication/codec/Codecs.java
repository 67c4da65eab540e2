package dev.curia.replication.codec;

import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Key;
import java.util.List;
import java.util.Optional;

/**
 * Makes the codec of a type. It knows:
 *
 * <ul>
 *   <li>primitives and their boxes, {@code String}, {@code byte[]}, {@code BigInteger}, {@code
 *       BigDecimal}, {@code UUID}, {@code Instant}, {@code Duration}, {@code LocalDate} and {@link
 *       Key};
 *   <li>enums, records and sealed types whose cases are any of those three, nested up to 200 deep;
 *   <li>inside a record, {@code Optional}, {@code List}, {@code Set} and {@code Map}. A component
 *       may be null, and an element may not.
 * </ul>
 *
 * <p>Equal values give equal bytes, since sets and maps are written in sorted order.
 *
 * <p>The bytes are stored, so types may change only in these ways. A record may gain components at
 * its end, which are read from older bytes as zero, false, an empty {@code Optional} or collection,
 * or else null. While they have those values, the record is written exactly as before. An enum may
 * gain constants and a sealed type cases, in any place, since both are stored by their simple
 * names.
 */
public final class Codecs {
  private Codecs() {}

  /**
   * The codec of the type. On the module path, the packages of its records must be exported or open
   * to {@code dev.curia.replication}.
   *
   * @throws IllegalArgumentException if the type, or one inside it, is none of those above
   */
  public static <T> Codec<T> of(Class<T> type) {
    return codecOf(new Forms().of(type));
  }

  /** The codec of a list of the type. */
  public static <T> Codec<List<T>> listOf(Class<T> type) {
    return codecOf(Containers.list(new Forms().of(type)));
  }

  /** The codec of the type, or of nothing. */
  public static <T> Codec<Optional<T>> optionalOf(Class<T> type) {
    return codecOf(Containers.optional(new Forms().of(type)));
  }

  @SuppressWarnings("unchecked")
  private static <T> Codec<T> codecOf(Form form) {
    return Codec.of((value, out) -> form.write(value, out, 0), in -> (T) form.read(in, 0));
  }
}
