package dev.curia.redis.machine;

import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.MalformedException;
import java.util.List;

/**
 * One command of the library: a run of one connection's requests. It shares the array that it was
 * built in or decoded from.
 *
 * <p>Stored, it is the version, a byte of flags, the written and the read keys unless it needs all
 * keys, and then its {@link Steps} to the end.
 */
public final class Unit {
  /** The stored form. */
  public static final Codec<Unit> CODEC = Codec.lossless(Unit::encode, Unit::decode);

  private static final int VERSION = 1;
  private static final Key[] NO_KEYS = {};

  private static final int ALL_KEYS = 1;
  private static final int RESP3 = 2;
  private static final int MEMORY_FULL = 4;

  private final int flags;
  private final Key[] written;
  private final Key[] read;
  private final Keys keys;
  final byte[] array;
  final int offset;
  final int length;

  /** The unit of the steps from this position on. */
  public static Unit of(
      Footprint footprint, Steps steps, int from, boolean resp3, boolean memoryFull) {
    return new Unit(
        (footprint.isAll() ? ALL_KEYS : 0) | (resp3 ? RESP3 : 0) | (memoryFull ? MEMORY_FULL : 0),
        toArray(footprint.written),
        toArray(footprint.read),
        steps.array(),
        from,
        steps.size() - from);
  }

  private static Key[] toArray(List<Key> keys) {
    return keys.toArray(NO_KEYS);
  }

  private Unit(int flags, Key[] written, Key[] read, byte[] array, int offset, int length) {
    this.flags = flags;
    this.written = written;
    this.read = read;
    this.array = array;
    this.offset = offset;
    this.length = length;
    if ((flags & ALL_KEYS) != 0) {
      keys = Keys.all();
    } else {
      keys =
          read.length == 0 ? Keys.writing(written) : Keys.writing(written).and(Keys.reading(read));
    }
  }

  /** The length of the steps. */
  public int length() {
    return length;
  }

  Keys keys() {
    return keys;
  }

  boolean resp3() {
    return (flags & RESP3) != 0;
  }

  boolean memoryFull() {
    return (flags & MEMORY_FULL) != 0;
  }

  private void encode(Encoder out) {
    out.int8(VERSION).int8(flags);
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
    int version = in.int8();
    if (version != VERSION) {
      throw new MalformedException("a stored command has the unknown version " + version);
    }
    int flags = in.int8();
    if (flags > (ALL_KEYS | RESP3 | MEMORY_FULL)) {
      throw new MalformedException("a stored command has the unknown flags " + flags);
    }
    Key[] written = (flags & ALL_KEYS) != 0 ? NO_KEYS : decodeKeys(in);
    Key[] read = (flags & ALL_KEYS) != 0 ? NO_KEYS : decodeKeys(in);
    int length = in.remaining();
    return new Unit(flags, written, read, in.array(), in.skip(length), length);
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
