package dev.curia.redis.command.family;

import static dev.curia.redis.command.Command.grows;
import static dev.curia.redis.command.Command.reads;
import static dev.curia.redis.command.Command.writes;
import static dev.curia.redis.command.KeySpec.EVERY;
import static dev.curia.redis.command.KeySpec.FIRST;
import static dev.curia.redis.command.KeySpec.FIRST_TWO;
import static dev.curia.redis.command.KeySpec.counted;

import dev.curia.redis.command.Call;
import dev.curia.redis.command.Command;
import dev.curia.redis.data.Keyspace;
import dev.curia.redis.data.Member;
import dev.curia.redis.data.MemberTable;
import dev.curia.redis.data.SetValue;
import dev.curia.redis.events.EventClass;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.replication.machine.Key;
import java.util.List;

/** The commands on sets. */
public final class SetCommands {
  private static final MemberCommands<Member> MEMBERS =
      new MemberCommands<>(SetValue.class, EventClass.SET, (reply, member) -> {}, "");

  public static final List<Command> COMMANDS =
      List.of(
          grows("sadd", -3, FIRST, SetCommands::add),
          writes("srem", -3, FIRST, call -> MEMBERS.remove(call, "srem")),
          reads("scard", 2, FIRST, MEMBERS::size),
          reads("sismember", 3, FIRST, MEMBERS::contains),
          reads("smismember", -3, FIRST, SetCommands::containsEach),
          reads("smembers", 2, FIRST, call -> reply(call, MEMBERS.members(call))),
          writes("smove", 4, FIRST_TWO, SetCommands::move),
          writes("spop", -2, FIRST, SetCommands::pop),
          reads("srandmember", -2, FIRST, MEMBERS::random),
          reads("sscan", -3, FIRST, call -> MEMBERS.scan(call, MEMBERS.payload())),
          reads("sunion", -2, EVERY, call -> combine(call, Combination.UNION)),
          reads("sinter", -2, EVERY, call -> combine(call, Combination.INTER)),
          reads("sdiff", -2, EVERY, call -> combine(call, Combination.DIFF)),
          grows("sunionstore", -3, EVERY, call -> store(call, Combination.UNION, "sunionstore")),
          grows("sinterstore", -3, EVERY, call -> store(call, Combination.INTER, "sinterstore")),
          grows("sdiffstore", -3, EVERY, call -> store(call, Combination.DIFF, "sdiffstore")),
          reads("sintercard", -3, counted(1), SetCommands::countCommon));

  private SetCommands() {}

  private static void reply(Call call, List<Member> members) {
    call.reply.set(members.size());
    members.forEach(member -> call.reply.bulk(member.name()));
  }

  private static void add(Call call) {
    call.reply.integer(add(call, call.key(1), 2));
  }

  private static int add(Call call, Key key, int firstMember) {
    SetValue set = call.db.editOrCreate(key, SetValue.class);
    int added = 0;
    for (int i = firstMember; i < call.args.count(); i++) {
      added += set.add(call.name(i)) ? 1 : 0;
    }
    if (added > 0) {
      call.db.changed(key, set, EventClass.SET, "sadd");
    }
    return added;
  }

  private static void containsEach(Call call) {
    SetValue set = call.db.find(call.key(1), SetValue.class);
    call.reply.array(call.args.count() - 2);
    for (int i = 2; i < call.args.count(); i++) {
      call.reply.flag(set != null && set.find(call.name(i)) != null);
    }
  }

  private static void move(Call call) {
    Key sourceKey = call.key(1);
    SetValue source = call.db.edit(sourceKey, SetValue.class);
    if (source == null) {
      call.reply.flag(false);
      return;
    }
    SetValue target = call.db.find(call.key(2), SetValue.class);
    boolean present = source.find(call.name(3)) != null;
    if (present && source != target) {
      if (target != null) {
        Keyspace.checkRoom(target);
      }
      source.remove(call.name(3));
      call.db.changed(sourceKey, source, EventClass.SET, "srem");
      add(call, call.key(2), 3);
    }
    call.reply.flag(present);
  }

  private static void pop(Call call) {
    call.expectEnd(3);
    boolean many = call.args.count() == 3;
    long count = many ? call.args.positive(2) : 1;
    List<Member> taken =
        MemberCommands.sample(call, MEMBERS.members(call), count, call.execution.random());
    Key key = call.key(1);
    SetValue set = call.db.edit(key, SetValue.class);
    if (set != null && !taken.isEmpty()) {
      set.removeAll(taken);
      call.db.changed(key, set, EventClass.SET, "spop");
    }
    if (many) {
      reply(call, taken);
    } else {
      call.reply.bulk(taken.isEmpty() ? null : taken.get(0).name());
    }
  }

  private static List<MemberTable<?>> operands(Call call, int from, int to) {
    List<MemberTable<?>> sets = call.list();
    SetValue none = call.db.create(SetValue.class);
    for (int i = from; i < to; i++) {
      SetValue set = call.db.find(call.key(i), SetValue.class);
      sets.add(set == null ? none : set);
    }
    return sets;
  }

  private static void combine(Call call, Combination combination) {
    reply(call, combination.of(call, operands(call, 1, call.args.count())));
  }

  private static void store(Call call, Combination combination, String event) {
    SetValue result = call.db.create(SetValue.class);
    for (Member member : combination.of(call, operands(call, 2, call.args.count()))) {
      result.add(member.key());
    }
    call.db.store(call.key(1), result, EventClass.SET, event);
    call.reply.integer(result.size());
  }

  private static void countCommon(Call call) {
    long keys = call.args.integer(1, 1, "ERR numkeys should be greater than 0");
    if (keys > call.args.count() - 2) {
      throw new ErrorReply("ERR Number of keys can't be greater than number of args");
    }
    int end = 2 + (int) keys;
    long limit = Combination.limit(call, end);
    call.reply.integer(Combination.common(call, operands(call, 2, end), limit).size());
  }
}
