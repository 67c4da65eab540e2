package dev.curia.redis.data;

import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.MalformedException;
import java.util.function.Consumer;

/**
 * The stored form of a value: the version, a byte of kind and flags, the deadline and the watch
 * mark if they are set, and the content.
 */
public final class ValueCodec implements Codec<Value> {
  private static final int VERSION = 1;

  private static final int ABSENCE = 0;
  private static final int STRING = 1;
  private static final int LIST = 2;
  private static final int SET = 3;
  private static final int HASH = 4;
  private static final int SORTED_SET = 5;

  private static final int HAS_DEADLINE = 0x40;
  private static final int HAS_WATCH_MARK = 0x80;

  @Override
  public boolean isLossless() {
    return true;
  }

  @Override
  public void encode(Value value, Encoder out) {
    if (value instanceof StringValue string) {
      header(STRING, value, out).varint(string.length()).raw(string.array(), 0, string.length());
    } else if (value instanceof ListValue list) {
      header(LIST, value, out).varint(list.size());
      for (int i = 0; i < list.size(); i++) {
        out.bytes(list.get(i));
      }
    } else if (value instanceof SetValue set) {
      members(SET, set, out, member -> {});
    } else if (value instanceof HashValue hash) {
      members(HASH, hash, out, field -> out.bytes(field.value()));
    } else if (value instanceof SortedSetValue sortedSet) {
      members(SORTED_SET, sortedSet, out, member -> out.float64(member.score));
    } else {
      header(ABSENCE, value, out);
    }
  }

  private static <M extends Member> void members(
      int kind, MemberTable<M> table, Encoder out, Consumer<M> afterName) {
    header(kind, table, out).varint(table.size());
    for (int i = 0; i < table.size(); i++) {
      out.bytes(table.get(i).name());
      afterName.accept(table.get(i));
    }
  }

  private static Encoder header(int kind, Value value, Encoder out) {
    boolean expires = value.deadlineMillis != Value.FOREVER;
    boolean watched = value.watchMark != 0;
    out.int8(VERSION).int8(kind | (expires ? HAS_DEADLINE : 0) | (watched ? HAS_WATCH_MARK : 0));
    if (expires) {
      out.int64(value.deadlineMillis);
    }
    return watched ? out.int64(value.watchMark) : out;
  }

  @Override
  public Value decode(Decoder in) {
    int version = in.int8();
    if (version != VERSION) {
      throw new MalformedException("a stored value has the unknown version " + version);
    }
    int header = in.int8();
    long deadlineMillis = (header & HAS_DEADLINE) != 0 ? in.int64() : Value.FOREVER;
    long watchMark = (header & HAS_WATCH_MARK) != 0 ? in.int64() : 0;
    Value value = content(header & ~(HAS_DEADLINE | HAS_WATCH_MARK), in);
    value.deadlineMillis = deadlineMillis;
    value.watchMark = watchMark;
    return value;
  }

  private static Value content(int kind, Decoder in) {
    return switch (kind) {
      case ABSENCE -> new Absence();
      case STRING -> new StringValue(in.bytes());
      case LIST -> filled(new ListValue(), in, list -> list.push(false, in.bytes()));
      case SET -> filled(new SetValue(), in, set -> set.append(new Member(in.bytes())));
      case HASH -> filled(new HashValue(), in, hash -> hash.put(Key.wrap(in.bytes()), in.bytes()));
      case SORTED_SET -> filled(new SortedSetValue(), in, set -> set.add(in.bytes(), in.float64()));
      default -> throw new MalformedException("a stored value has the unknown kind " + kind);
    };
  }

  private static <C extends CollectionValue> C filled(C collection, Decoder in, Consumer<C> add) {
    for (int left = in.count(); left > 0; left--) {
      add.accept(collection);
    }
    return collection;
  }
}
