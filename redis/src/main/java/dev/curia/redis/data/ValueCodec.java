package dev.curia.redis.data;

import dev.curia.redis.collection.Ring;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.MalformedException;
import dev.curia.replication.server.LiveCodec;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The stored form of a value: the version, a byte of kind and flags, the deadline and the watch
 * mark if they are set, and the content.
 */
public final class ValueCodec implements LiveCodec<Value> {
  private static final int VERSION = 1;

  private static final int ABSENCE = 0;
  private static final int STRING = 1;
  private static final int LIST = 2;
  private static final int SET = 3;
  private static final int HASH = 4;
  private static final int SORTED_SET = 5;

  // These two come with version 2 of the machine.
  private static final int STREAM = 6;
  private static final int HASH_WITH_DEADLINES = 7;

  private static final int HAS_DEADLINE = 0x40;
  private static final int HAS_WATCH_MARK = 0x80;

  @Override
  public long heapBytes(Value value) {
    return value.heapBytes();
  }

  @Override
  public Pieces split(Value value) {
    return ValuePieces.split(value);
  }

  @Override
  public Assembly<Value> assemble() {
    return new ValuePieces.Assembly(null);
  }

  /** It may run in the middle of a command, so it reads the elements where nothing is charged. */
  @Override
  public void encode(Value value, Encoder out) {
    header(value, out);
    switch (value) {
      case StringValue string -> out.varint(string.length()).raw(string.array, 0, string.length());
      case ListValue list -> elements(list.ring, out, out::bytes);
      case SetValue set -> elements(set.inOrder, out, member -> out.bytes(member.name()));
      case HashValue hash when hash.hasDeadlines() -> pieces(value, out);
      case StreamValue _ -> pieces(value, out);
      case HashValue hash ->
          elements(hash.inOrder, out, field -> out.bytes(field.name()).bytes(field.value()));
      case SortedSetValue set ->
          elements(set.inOrder, out, member -> out.bytes(member.name()).float64(member.score));
      case WatchTombstone _ -> {}
    }
  }

  private static <T> void elements(Ring<T> ring, Encoder out, Consumer<T> element) {
    out.varint(ring.size());
    for (int i = 0; i < ring.size(); i++) {
      element.accept(ring.get(i));
    }
  }

  /** The content of the later kinds is their pieces. A 1 comes before each, and a 0 at the end. */
  private static void pieces(Value value, Encoder out) {
    Pieces pieces = ValuePieces.content(value);
    for (byte[] piece = pieces.next(); piece != null; piece = pieces.next()) {
      out.bool(true).bytes(piece);
    }
    out.bool(false);
  }

  /** Writes all but the content. */
  static Encoder header(Value value, Encoder out) {
    boolean expires = value.deadlineMillis != Value.FOREVER;
    boolean watched = value.watchMark != 0;
    out.int8(VERSION)
        .int8(kind(value) | (expires ? HAS_DEADLINE : 0) | (watched ? HAS_WATCH_MARK : 0));
    if (expires) {
      out.int64(value.deadlineMillis);
    }
    return watched ? out.int64(value.watchMark) : out;
  }

  private static int kind(Value value) {
    return switch (value) {
      case StringValue _ -> STRING;
      case ListValue _ -> LIST;
      case SetValue _ -> SET;
      case HashValue hash -> hash.hasDeadlines() ? HASH_WITH_DEADLINES : HASH;
      case SortedSetValue _ -> SORTED_SET;
      case StreamValue _ -> STREAM;
      case WatchTombstone _ -> ABSENCE;
    };
  }

  @Override
  public Value decode(Decoder in) {
    Start start = start(in, Decoder::bytes);
    Value value = start.value;
    if (start.kind >= STREAM) {
      ValuePieces.Assembly assembly = new ValuePieces.Assembly(start);
      while (in.bool()) {
        assembly.add(in.bytes());
      }
      return assembly.finish();
    }
    for (int left = value instanceof CollectionValue ? in.count() : 0; left > 0; left--) {
      switch (value) {
        case ListValue list -> list.push(false, in.bytes());
        case SetValue set -> set.append(new Member(in.bytes()));
        case HashValue hash -> hash.add(in.bytes(), in.bytes(), Value.FOREVER);
        default -> ((SortedSetValue) value).add(in.bytes(), in.float64());
      }
    }
    return value;
  }

  /** What a header gives: an empty collection, or a string. */
  record Start(int kind, Value value) {
    boolean hasFieldDeadlines() {
      return kind == HASH_WITH_DEADLINES;
    }
  }

  /** Reads a header. A string gets the array that is read next. */
  static Start start(Decoder in, Function<Decoder, byte[]> array) {
    int version = in.int8();
    if (version != VERSION) {
      throw new MalformedException("a stored value has the unknown version " + version);
    }
    int header = in.int8();
    long deadlineMillis = (header & HAS_DEADLINE) != 0 ? in.int64() : Value.FOREVER;
    long watchMark = (header & HAS_WATCH_MARK) != 0 ? in.int64() : 0;
    int kind = header & ~(HAS_DEADLINE | HAS_WATCH_MARK);
    Value value =
        switch (kind) {
          case ABSENCE -> new WatchTombstone();
          case STRING -> new StringValue(array.apply(in));
          case LIST -> new ListValue(Changes.NONE);
          case SET -> new SetValue(Changes.NONE);
          case HASH, HASH_WITH_DEADLINES -> new HashValue(Changes.NONE);
          case STREAM -> new StreamValue(Changes.NONE);
          case SORTED_SET -> new SortedSetValue(Changes.NONE);
          default -> throw new MalformedException("a stored value has the unknown kind " + kind);
        };
    value.deadlineMillis = deadlineMillis;
    value.watchMark = watchMark;
    return new Start(kind, value);
  }
}
