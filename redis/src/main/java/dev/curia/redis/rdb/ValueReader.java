package dev.curia.redis.rdb;

import static dev.curia.redis.rdb.RdbInput.require;

import dev.curia.redis.data.HashValue;
import dev.curia.redis.data.Keyspace;
import dev.curia.redis.data.ListValue;
import dev.curia.redis.data.SetValue;
import dev.curia.redis.data.SortedSetValue;
import dev.curia.redis.data.StreamValue;
import dev.curia.redis.data.Value;
import dev.curia.redis.resp.Numbers;
import dev.curia.replication.machine.Key;
import java.util.function.Consumer;
import java.util.function.ObjDoubleConsumer;

/**
 * Reads a value in any of the forms that Redis 6 to 8 and Valkey write. RESTORE runs it, so what it
 * accepts is part of the format.
 */
public final class ValueReader {
  public static final String BAD_FORMAT = "ERR Bad data format";

  private static final int PLAIN_NODE = 1;

  private final RdbInput in;
  private final Format format;
  private final Keyspace keyspace;

  /** A value is of a type that Curia lacks. */
  public static final class Foreign extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Whether its bytes have been passed over, so that what follows can be read. */
    public final boolean isSkipped;

    Foreign(String what, boolean isSkipped) {
      super(what, null, false, false);
      this.isSkipped = isSkipped;
    }
  }

  /** The values belong to this keyspace, and are charged to its budget, but are not stored. */
  public ValueReader(RdbInput in, Format format, Keyspace keyspace) {
    this.in = in;
    this.format = format;
    this.keyspace = keyspace;
  }

  /** Reads the value after its type. A collection may come out empty. */
  public Value read(int type) {
    if (type > Types.STREAM_3
        && (format == Format.VALKEY_9) != (type == Types.HASH_WITH_DEADLINES)) {
      throw unknown(type);
    }
    return switch (type) {
      case Types.STRING -> keyspace.create(in.string());
      case Types.LIST, Types.LIST_ZIPLIST, Types.LIST_OF_ZIPLISTS, Types.LIST_OF_LISTPACKS ->
          list(type);
      case Types.SET, Types.SET_OF_INTEGERS, Types.SET_LISTPACK -> set(type);
      case Types.SORTED_SET,
          Types.SORTED_SET_AS_TEXT,
          Types.SORTED_SET_ZIPLIST,
          Types.SORTED_SET_LISTPACK ->
          sortedSet(type);
      case Types.HASH, Types.HASH_WITH_DEADLINES, Types.HASH_WITH_OFFSETS -> hash(type);
      case Types.HASH_ZIPLIST, Types.HASH_LISTPACK, Types.HASH_LISTPACK_WITH_DEADLINES ->
          packedHash(type);
      case Types.STREAM_1, Types.STREAM_2, Types.STREAM_3, Types.STREAM_4, Types.STREAM_5 -> {
        StreamValue stream = keyspace.create(StreamValue.class);
        StreamCodec.read(in, type, stream);
        yield stream;
      }
      case Types.MODULE -> throw module();
      default -> throw unknown(type);
    };
  }

  private static Foreign unknown(int type) {
    return new Foreign("a value of RDB type " + type, false);
  }

  /** A module's id holds the nine letters of its type. */
  private Foreign module() {
    long id = in.length();
    in.skipModuleData();
    StringBuilder name = new StringBuilder();
    for (int shift = 58; shift >= 10; shift -= 6) {
      name.append(
          "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
              .charAt((int) (id >>> shift) & 0x3F));
    }
    return new Foreign("a value of the module type " + name, true);
  }

  private void repeat(Runnable read) {
    for (long left = in.count(); left > 0; left--) {
      read.run();
    }
  }

  private static void drain(Packed packed, Consumer<Packed> read) {
    while (packed.hasNext()) {
      read.accept(packed);
    }
  }

  private Value list(int type) {
    ListValue list = keyspace.create(ListValue.class);
    Consumer<Packed> element = packed -> list.push(false, packed.next());
    switch (type) {
      case Types.LIST -> repeat(() -> list.push(false, in.string()));
      case Types.LIST_ZIPLIST -> drain(Packed.ziplist(in), element);
      case Types.LIST_OF_ZIPLISTS -> repeat(() -> drain(Packed.ziplist(in), element));
      default ->
          repeat(() -> {
            if (in.length() == PLAIN_NODE) {
              list.push(false, in.string());
            } else {
              drain(Packed.listpack(in), element);
            }
          });
    }
    return list;
  }

  private Value set(int type) {
    SetValue set = keyspace.create(SetValue.class);
    Consumer<byte[]> add = name -> require(set.add(Key.wrap(name)), "a set has a member twice");
    switch (type) {
      case Types.SET -> repeat(() -> add.accept(in.string()));
      case Types.SET_OF_INTEGERS -> Packed.integers(in, add);
      default -> drain(Packed.listpack(in), packed -> add.accept(packed.next()));
    }
    return set;
  }

  private Value sortedSet(int type) {
    SortedSetValue set = keyspace.create(SortedSetValue.class);
    ObjDoubleConsumer<byte[]> add =
        (name, score) -> {
          require(
              !Double.isNaN(score) && set.find(Key.wrap(name)) == null,
              "a sorted set has a member twice, or with no score");
          set.add(name, score);
        };
    switch (type) {
      case Types.SORTED_SET ->
          repeat(
              () -> add.accept(in.string(), Double.longBitsToDouble(in.littleEndian(Long.BYTES))));
      case Types.SORTED_SET_AS_TEXT -> repeat(() -> add.accept(in.string(), scoreAsText()));
      default ->
          drain(
              type == Types.SORTED_SET_ZIPLIST ? Packed.ziplist(in) : Packed.listpack(in),
              packed -> add.accept(packed.next(), score(packed.next())));
    }
    return set;
  }

  private double scoreAsText() {
    int length = in.int8();
    return switch (length) {
      case 253 -> Double.NaN;
      case 254 -> Double.POSITIVE_INFINITY;
      case 255 -> Double.NEGATIVE_INFINITY;
      default -> score(in.raw(length));
    };
  }

  private double score(byte[] text) {
    in.budget.spend(Numbers.parseCost(text.length));
    return Numbers.parseDouble(text, 0, text.length, BAD_FORMAT);
  }

  private Value hash(int type) {
    HashValue hash = keyspace.create(HashValue.class);
    long earliestMillis = type == Types.HASH_WITH_OFFSETS ? in.littleEndian(Long.BYTES) : 0;
    repeat(() -> {
      long offset = type == Types.HASH_WITH_OFFSETS ? in.length() : 0;
      long millis = offset == 0 ? 0 : earliestMillis + offset - 1;
      put(
          hash,
          in.string(),
          in.string(),
          type == Types.HASH_WITH_DEADLINES ? in.littleEndian(Long.BYTES) : millis);
    });
    return hash;
  }

  private Value packedHash(int type) {
    HashValue hash = keyspace.create(HashValue.class);
    boolean hasDeadlines = type == Types.HASH_LISTPACK_WITH_DEADLINES;
    in.littleEndian(hasDeadlines ? Long.BYTES : 0);
    drain(
        type == Types.HASH_ZIPLIST ? Packed.ziplist(in) : Packed.listpack(in),
        packed -> put(hash, packed.next(), packed.next(), hasDeadlines ? packed.nextNumber() : 0));
    return hash;
  }

  /** Redis writes 0 for no deadline, and Valkey -1. */
  private static void put(HashValue hash, byte[] name, byte[] value, long deadlineMillis) {
    require(
        hash.put(Key.wrap(name), value, _ -> deadlineMillis <= 0 ? Value.FOREVER : deadlineMillis),
        "a hash has a field twice");
  }
}
