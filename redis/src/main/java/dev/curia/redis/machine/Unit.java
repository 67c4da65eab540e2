package dev.curia.redis.machine;

import dev.curia.redis.command.Caller;
import dev.curia.redis.key.StoredKeys;
import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Keys;
import java.util.List;

/**
 * One command of the library: a run of one connection's requests. It shares the array that it was
 * built in or decoded from.
 *
 * <p>Stored, it is its {@link Terms}, any {@link Caller}, the written and the read keys unless it
 * needs all keys, and then its {@link Steps} to the end.
 */
public final class Unit {
  /** The stored form. */
  public static final Codec<Unit> CODEC = Codec.lossless(Unit::encode, Unit::decode);

  private static final Key[] NO_KEYS = {};
  private static final Keys SUBSCRIBERS = Keys.reading(StoredKeys.SUBSCRIBERS);

  final Terms terms;
  final Caller caller;

  private final Key[] written;
  private final Key[] read;
  private final Keys keys;
  final byte[] array;
  final int offset;
  final int length;

  /** The unit of the steps between these positions. */
  public static Unit of(
      UnitKeys footprint, Steps steps, int from, int to, Terms given, Caller caller) {
    Terms terms =
        given.version() == 1
            ? given
            : given.with(Terms.HAS_CALLER | (footprint.publishes ? Terms.PUBLISHES : 0));
    if (footprint.isAll() || terms.has(Terms.ALL_KEYS)) {
      return new Unit(
          terms.with(Terms.ALL_KEYS), caller, NO_KEYS, NO_KEYS, steps.array(), from, to - from);
    }
    return new Unit(
        terms,
        caller,
        toArray(footprint.written),
        toArray(footprint.read),
        steps.array(),
        from,
        to - from);
  }

  private static Key[] toArray(List<Key> keys) {
    return keys.toArray(NO_KEYS);
  }

  private Unit(
      Terms terms, Caller caller, Key[] written, Key[] read, byte[] array, int offset, int length) {
    this.terms = terms;
    this.caller = caller;

    this.written = written;
    this.read = read;
    this.array = array;
    this.offset = offset;
    this.length = length;
    if (terms.has(Terms.ALL_KEYS)) {
      keys = Keys.all();
    } else {
      Keys own =
          read.length == 0 ? Keys.writing(written) : Keys.writing(written).and(Keys.reading(read));
      if (terms.has(Terms.PUBLISHES)) {
        own = own.and(SUBSCRIBERS).and(Keys.writing(StoredKeys.publisher(caller.connection())));
      }
      keys = terms.takesTurn() ? own.and(Keys.writing(StoredKeys.TURN)) : own;
    }
  }

  /** The length of the steps. */
  public int length() {
    return length;
  }

  public Keys keys() {
    return keys;
  }

  private void encode(Encoder out) {
    terms.encode(out);
    if (terms.has(Terms.HAS_CALLER)) {
      caller.encode(out);
    }

    if (!keys.isAll()) {
      encodeKeys(written, out);
      encodeKeys(read, out);
    }
    out.raw(array, offset, length);
  }

  private static void encodeKeys(Key[] keys, Encoder out) {
    out.varint(keys.length);
    for (Key key : keys) {
      out.bytes(key.toBytes());
    }
  }

  private static Unit decode(Decoder in) {
    Terms terms = Terms.decode(in);
    Caller caller = terms.has(Terms.HAS_CALLER) ? Caller.decode(in) : Caller.UNKNOWN;

    Key[] written = terms.has(Terms.ALL_KEYS) ? NO_KEYS : decodeKeys(in);
    Key[] read = terms.has(Terms.ALL_KEYS) ? NO_KEYS : decodeKeys(in);
    int length = in.remaining();
    return new Unit(terms, caller, written, read, in.array(), in.skip(length), length);
  }

  private static Key[] decodeKeys(Decoder in) {
    int count = in.count();
    Key[] keys = count == 0 ? NO_KEYS : new Key[count];
    for (int i = 0; i < count; i++) {
      keys[i] = decodeKey(in);
    }
    return keys;
  }

  static Key decodeKey(Decoder in) {
    int length = in.count();
    return Key.wrap(in.array(), in.skip(length), length);
  }
}
