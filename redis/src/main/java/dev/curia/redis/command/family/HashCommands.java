package dev.curia.redis.command.family;

import static dev.curia.redis.command.Command.grows;
import static dev.curia.redis.command.Command.reads;
import static dev.curia.redis.command.Command.writes;
import static dev.curia.redis.command.KeySpec.FIRST;

import dev.curia.redis.command.Call;
import dev.curia.redis.command.Command;
import dev.curia.redis.data.HashValue;
import dev.curia.redis.data.HashValue.Field;
import dev.curia.redis.events.EventClass;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Numbers;
import dev.curia.replication.machine.Key;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The commands on hashes. */
public final class HashCommands {
  private static final MemberCommands<Field> FIELDS =
      new MemberCommands<>(
          HashValue.class, EventClass.HASH, (reply, field) -> reply.bulk(field.value()), "values");

  public static final List<Command> COMMANDS =
      List.of(
          grows("hset", -4, FIRST, call -> call.reply.integer(setAll(call, "hset"))),
          grows("hmset", -4, FIRST, HashCommands::setAllQuietly),
          grows("hsetnx", 4, FIRST, HashCommands::setIfAbsent),
          reads("hget", 3, FIRST, call -> FIELDS.get(call, false)),
          reads("hmget", -3, FIRST, call -> FIELDS.get(call, true)),
          writes("hdel", -3, FIRST, call -> FIELDS.remove(call, "hdel")),
          reads("hlen", 2, FIRST, FIELDS::size),
          reads("hstrlen", 3, FIRST, HashCommands::valueLength),
          reads("hexists", 3, FIRST, FIELDS::contains),
          reads("hkeys", 2, FIRST, call -> FIELDS.reply(call.reply, FIELDS.members(call), false)),
          reads("hvals", 2, FIRST, HashCommands::values),
          reads("hgetall", 2, FIRST, HashCommands::getAll),
          grows("hincrby", 4, FIRST, HashCommands::increment),
          grows("hincrbyfloat", 4, FIRST, HashCommands::incrementFloat),
          reads("hrandfield", -2, FIRST, FIELDS::random),
          reads("hscan", -3, FIRST, call -> FIELDS.scan(call, FIELDS.payload())));

  private HashCommands() {}

  private static byte @Nullable [] value(Call call) {
    HashValue hash = call.db.find(call.key(1), HashValue.class);
    return hash == null ? null : hash.value(call.name(2));
  }

  private static void put(Call call, byte[] value, String event) {
    Key key = call.key(1);
    HashValue hash = call.db.editOrCreate(key, HashValue.class);
    hash.put(call.name(2), value, deadlineMillis -> deadlineMillis);
    call.db.changed(key, hash, EventClass.HASH, event);
  }

  private static int setAll(Call call, String command) {
    if (call.args.count() % 2 == 1) {
      throw ErrorReply.wrongArity(command);
    }
    Key key = call.key(1);
    HashValue hash = call.db.editOrCreate(key, HashValue.class);
    int added = 0;
    for (int i = 2; i < call.args.count(); i += 2) {
      added += hash.put(call.name(i), call.args.bytes(i + 1)) ? 1 : 0;
    }
    call.db.changed(key, hash, EventClass.HASH, "hset");
    return added;
  }

  private static void setAllQuietly(Call call) {
    setAll(call, "hmset");
    call.reply.ok();
  }

  private static void setIfAbsent(Call call) {
    boolean absent = value(call) == null;
    if (absent) {
      put(call, call.args.bytes(3), "hset");
    }
    call.reply.flag(absent);
  }

  private static void valueLength(Call call) {
    byte[] value = value(call);
    call.reply.integer(value == null ? 0 : value.length);
  }

  private static void values(Call call) {
    List<Field> fields = FIELDS.members(call);
    call.reply.array(fields.size());
    fields.forEach(field -> call.reply.bulk(field.value()));
  }

  private static void getAll(Call call) {
    List<Field> fields = FIELDS.members(call);
    call.reply.map(fields.size());
    for (Field field : fields) {
      call.reply.bulk(field.name());
      call.reply.bulk(field.value());
    }
  }

  private static void increment(Call call) {
    long amount = call.args.integer(3);
    byte[] old = value(call);
    long value =
        old == null ? 0 : Numbers.parseLong(old, 0, old.length, "ERR hash value is not an integer");
    long sum = Numbers.sum(value, amount);
    put(call, Numbers.toBytes(sum), "hincrby");
    call.reply.integer(sum);
  }

  private static void incrementFloat(Call call) {
    if (call.args.word(3).matches("[+-]?inf(inity)?")) {
      throw new ErrorReply("ERR value is NaN or Infinity");
    }
    BigDecimal amount = call.args.term(3);
    byte[] old = value(call);
    BigDecimal value =
        old == null
            ? BigDecimal.ZERO
            : Numbers.parseTerm(old, 0, old.length, "ERR hash value is not a float");
    byte[] sum = Numbers.sum(value, amount, call.budget);
    call.tally(sum.length);
    put(call, sum, "hincrbyfloat");
    call.reply.bulk(sum);
  }
}
