package dev.curia.redis.command.family;

import static dev.curia.redis.command.Command.grows;
import static dev.curia.redis.command.Command.reads;
import static dev.curia.redis.command.KeySpec.FIRST;

import dev.curia.redis.command.Call;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.KeySpec;
import dev.curia.redis.command.argument.Deadline;
import dev.curia.redis.data.CollectionValue;
import dev.curia.redis.data.HashValue;
import dev.curia.redis.data.Keyspace;
import dev.curia.redis.data.ListValue;
import dev.curia.redis.data.Member;
import dev.curia.redis.data.MemberTable;
import dev.curia.redis.data.SetValue;
import dev.curia.redis.data.SortedSetValue;
import dev.curia.redis.data.StringValue;
import dev.curia.redis.data.Value;
import dev.curia.redis.events.EventClass;
import dev.curia.redis.rdb.Payload;
import dev.curia.redis.rdb.ValueReader;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Numbers;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Key;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;

/** DUMP, RESTORE and OBJECT, which show a value as Redis would hold it. */
public final class ObjectCommands {
  private static final KeySpec KEY = KeySpec.at(2);

  public static final List<Command> COMMANDS =
      List.of(
          reads("dump", 2, FIRST, ObjectCommands::dump),
          grows("restore", -4, FIRST, ObjectCommands::restore),
          reads(
              "object|encoding",
              3,
              KEY,
              call -> describe(call, value -> call.reply.bulk(encoding(call, value)))),
          reads("object|refcount", 3, KEY, call -> describe(call, _ -> call.reply.integer(1))),
          reads("object|idletime", 3, KEY, call -> describe(call, _ -> call.reply.integer(0))),
          reads(
              "object|freq",
              3,
              KEY,
              call ->
                  describe(
                      call,
                      _ -> {
                        throw new ErrorReply(
                            "ERR An LFU maxmemory policy is not selected, access frequency not tracked.");
                      })));

  private static final int MAX_EMBEDDED_BYTES = 44;
  private static final int MAX_INTEGER_BYTES = 20;
  private static final int MAX_PACKED_LIST_BYTES = 8192;

  private ObjectCommands() {}

  private static void dump(Call call) {
    Value value = call.db.find(call.key(1));
    if (value == null) {
      call.reply.nil();
    } else {
      Encoder payload = Payload.of(value, call.budget);
      call.reply.bulk(payload.array(), 0, payload.size());
    }
  }

  private static void restore(Call call) {
    boolean replaces = false;
    boolean isAbsolute = false;
    for (int i = 4; i < call.args.count(); i++) {
      switch (call.args.word(i)) {
        case "replace" -> replaces = true;
        case "absttl" -> isAbsolute = true;
        // Nothing is evicted, so these two are only checked.
        case "idletime" -> call.args.integer(++i, 0, "ERR Invalid IDLETIME value, must be >= 0");
        case "freq" -> call.args.integer(++i, 0, "ERR Invalid FREQ value, must be >= 0 and <= 255");
        default -> throw ErrorReply.syntax();
      }
    }
    Key key = call.key(1);
    if (call.db.find(key) != null && !replaces) {
      throw new ErrorReply("BUSYKEY Target key name already exists.");
    } else if (call.args.integer(2) < 0) {
      throw new ErrorReply("ERR Invalid TTL value, must be >= 0");
    }
    long deadlineMillis =
        call.args.integer(2) == 0
            ? Value.FOREVER
            : (isAbsolute ? Deadline.PXAT : Deadline.PX).parse(call, 2, "restore");
    Value value = Payload.read(call.args.array(), call.args.start(3), call.args.length(3), call.db);
    check(value);
    if (deadlineMillis <= call.db.nowMillis()) {
      call.db.delete(key);
    } else {
      call.db.put(key, value);
      call.db.setDeadline(key, deadlineMillis);
      call.db.announce(EventClass.GENERIC, "restore", key);
    }
    call.reply.ok();
  }

  private static void check(Value value) {
    if (value instanceof StringValue string) {
      StringValue.checkLength(0, string.length());
    } else if (value instanceof CollectionValue collection) {
      Keyspace.checkRoom(collection);
      if (collection.isVoid()) {
        throw new ErrorReply(ValueReader.BAD_FORMAT + ": a collection is empty");
      }
    }
  }

  private static void describe(Call call, Consumer<Value> reply) {
    Value value = call.db.find(call.key(2));
    if (value == null) {
      call.reply.nil();
    } else {
      reply.accept(value);
    }
  }

  /** The encoding that Redis would give the value if it were stored afresh. */
  private static String encoding(Call call, Value value) {
    return switch (value) {
      case StringValue string when isInteger(string.read(call.budget, 0), string.length()) -> "int";
      case StringValue string -> string.length() <= MAX_EMBEDDED_BYTES ? "embstr" : "raw";
      case ListValue list -> isPacked(call, list) ? "listpack" : "quicklist";
      case SetValue set
          when set.size() <= ConfigCommands.threshold(call, "set-max-intset-entries")
              && set.members().stream()
                  .allMatch(member -> isInteger(member.name(), member.name().length)) ->
          "intset";
      case SetValue set -> isPacked(call, set, _ -> 0) ? "listpack" : "hashtable";
      case SortedSetValue set -> isPacked(call, set, _ -> 0) ? "listpack" : "skiplist";
      case HashValue hash when isPacked(call, hash, field -> field.value().length) ->
          hash.hasDeadlines() ? "listpackex" : "listpack";
      case HashValue _ -> "hashtable";
      default -> value.type();
    };
  }

  private static boolean isInteger(byte[] array, int length) {
    try {
      Numbers.parseLong(array, 0, length <= MAX_INTEGER_BYTES ? length : 0, "");
      return true;
    } catch (ErrorReply notOne) {
      return false;
    }
  }

  private static boolean isPacked(Call call, ListValue list) {
    long limit = ConfigCommands.threshold(call, "list-max-listpack-size");
    long maxBytes = limit >= 0 ? MAX_PACKED_LIST_BYTES : 2048L << Math.min(5, -Math.max(limit, -5));
    long bytes = 0;
    for (int i = 0; i < list.size() && bytes <= maxBytes; i++) {
      bytes += list.get(i).length + 2L;
    }
    return bytes <= maxBytes && (limit < 0 || list.size() <= limit);
  }

  private static <M extends Member> boolean isPacked(
      Call call, MemberTable<M> table, ToIntFunction<M> valueLength) {
    long maxBytes = ConfigCommands.threshold(call, table.type() + "-max-listpack-value");
    return table.size() <= ConfigCommands.threshold(call, table.type() + "-max-listpack-entries")
        && table.members().stream()
            .allMatch(member ->
                Math.max(member.name().length, valueLength.applyAsInt(member)) <= maxBytes);
  }
}
