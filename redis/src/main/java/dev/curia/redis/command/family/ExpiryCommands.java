package dev.curia.redis.command.family;

import static dev.curia.redis.command.Command.reads;
import static dev.curia.redis.command.Command.writes;
import static dev.curia.redis.command.KeySpec.FIRST;

import dev.curia.redis.command.Call;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.argument.Deadline;
import dev.curia.redis.data.Value;
import dev.curia.redis.events.EventClass;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.replication.machine.Key;
import java.util.List;

/** The commands that set and show deadlines. */
public final class ExpiryCommands {
  public static final List<Command> COMMANDS =
      List.of(
          setter("expire", Deadline.EX),
          setter("pexpire", Deadline.PX),
          setter("expireat", Deadline.EXAT),
          setter("pexpireat", Deadline.PXAT),
          writes("persist", 2, FIRST, call -> call.reply.flag(persist(call, call.key(1)))),
          reads("ttl", 2, FIRST, call -> show(call, Deadline.EX)),
          reads("pttl", 2, FIRST, call -> show(call, Deadline.PX)),
          reads("expiretime", 2, FIRST, call -> show(call, Deadline.EXAT)),
          reads("pexpiretime", 2, FIRST, call -> show(call, Deadline.PXAT)));

  private ExpiryCommands() {}

  private static Command setter(String name, Deadline form) {
    return writes(name, -3, FIRST, call -> expire(call, form, name));
  }

  record Condition(boolean ifNone, boolean ifAny, boolean ifLater, boolean ifSooner) {
    /** Reads the options between two places. */
    static Condition parse(Call call, int from, int to) {
      boolean ifNone = false;
      boolean ifAny = false;
      boolean ifLater = false;
      boolean ifSooner = false;
      for (int i = from; i < to; i++) {
        switch (call.args.word(i)) {
          case "nx" -> ifNone = true;
          case "xx" -> ifAny = true;
          case "gt" -> ifLater = true;
          case "lt" -> ifSooner = true;
          default -> throw new ErrorReply("ERR Unsupported option " + call.args.excerpt(i));
        }
      }
      if (ifNone && (ifAny || ifLater || ifSooner)) {
        throw new ErrorReply("ERR NX and XX, GT or LT options at the same time are not compatible");
      }
      if (ifLater && ifSooner) {
        throw new ErrorReply("ERR GT and LT options at the same time are not compatible");
      }
      return new Condition(ifNone, ifAny, ifLater, ifSooner);
    }

    boolean allows(long old, long wanted) {
      return (old == Value.FOREVER ? !ifAny : !ifNone)
          && (!ifLater || wanted > old)
          && (!ifSooner || wanted < old);
    }
  }

  private static void expire(Call call, Deadline form, String command) {
    Condition condition = Condition.parse(call, 3, call.args.count());
    long deadlineMillis = form.parse(call, 2, command);
    Key key = call.key(1);
    Value value = call.db.find(key);
    boolean allowed = value != null && condition.allows(value.deadlineMillis(), deadlineMillis);
    if (allowed) {
      expireAt(call, key, deadlineMillis);
    }
    call.reply.flag(allowed);
  }

  /** Sets the deadline of a key that has a value. */
  static void expireAt(Call call, Key key, long deadlineMillis) {
    if (deadlineMillis <= call.db.nowMillis()) {
      call.db.delete(key);
    } else {
      call.db.setDeadline(key, deadlineMillis);
      call.db.announce(EventClass.GENERIC, "expire", key);
    }
  }

  /** Returns whether the key had a deadline. */
  static boolean persist(Call call, Key key) {
    Value value = call.db.find(key);
    if (value == null || value.deadlineMillis() == Value.FOREVER) {
      return false;
    }
    call.db.setDeadline(key, Value.FOREVER);
    call.db.announce(EventClass.GENERIC, "persist", key);
    return true;
  }

  private static void show(Call call, Deadline form) {
    Value value = call.db.find(call.key(1));
    if (value == null) {
      call.reply.integer(-2);
    } else {
      long deadlineMillis = value.deadlineMillis();
      call.reply.integer(deadlineMillis == Value.FOREVER ? -1 : form.show(call, deadlineMillis));
    }
  }
}
