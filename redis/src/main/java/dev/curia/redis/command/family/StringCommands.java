package dev.curia.redis.command.family;

import static dev.curia.redis.command.Command.grows;
import static dev.curia.redis.command.Command.reads;
import static dev.curia.redis.command.Command.writes;
import static dev.curia.redis.command.KeySpec.EVERY;
import static dev.curia.redis.command.KeySpec.FIRST;
import static dev.curia.redis.command.KeySpec.FIRST_TWO;

import dev.curia.redis.command.Call;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.KeySpec;
import dev.curia.redis.command.argument.Deadline;
import dev.curia.redis.command.argument.Lifetime;
import dev.curia.redis.command.argument.Span;
import dev.curia.redis.data.StringValue;
import dev.curia.redis.data.Value;
import dev.curia.redis.events.EventClass;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Numbers;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Key;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The commands on strings and counters. */
public final class StringCommands {
  private static final KeySpec PAIRS = new KeySpec.Range(1, -1, 2);

  public static final List<Command> COMMANDS =
      List.of(
          reads("get", 2, FIRST, call -> reply(call, find(call, call.key(1)))),
          grows("set", -3, FIRST, StringCommands::set),
          grows("setnx", 3, FIRST, call -> setAllIfAbsent(call, "setnx")),
          grows("setex", 4, FIRST, call -> setExpiring(call, Deadline.EX, "setex")),
          grows("psetex", 4, FIRST, call -> setExpiring(call, Deadline.PX, "psetex")),
          grows("getset", 3, FIRST, StringCommands::getSet),
          writes("getdel", 2, FIRST, StringCommands::getDelete),
          writes("getex", -2, FIRST, StringCommands::getExpire),
          reads("mget", -2, EVERY, StringCommands::getAll),
          grows("mset", -3, PAIRS, StringCommands::setAll),
          grows("msetnx", -3, PAIRS, call -> setAllIfAbsent(call, "msetnx")),
          grows("append", 3, FIRST, StringCommands::append),
          reads("strlen", 2, FIRST, call -> call.reply.integer(length(find(call, call.key(1))))),
          reads("getrange", 4, FIRST, StringCommands::getRange),
          reads("substr", 4, FIRST, StringCommands::getRange),
          grows("setrange", 4, FIRST, StringCommands::setRange),
          grows("incr", 2, FIRST, call -> increment(call, 1)),
          grows("decr", 2, FIRST, call -> increment(call, -1)),
          grows("incrby", 3, FIRST, call -> increment(call, call.args.integer(2))),
          grows("decrby", 3, FIRST, StringCommands::decrement),
          grows("incrbyfloat", 3, FIRST, StringCommands::incrementFloat),
          reads("lcs", -3, FIRST_TWO, CommonSubsequence::run));

  private StringCommands() {}

  public static @Nullable StringValue find(Call call, Key key) {
    return call.db.find(key, StringValue.class);
  }

  public static int length(@Nullable StringValue string) {
    return string == null ? 0 : string.length();
  }

  private static void reply(Call call, @Nullable Value value) {
    if (value instanceof StringValue string) {
      string.reply(call.reply, 0, string.length());
    } else {
      call.reply.nil();
    }
  }

  private static void store(Call call, Key key, int argument, long deadlineMillis) {
    Request args = call.args;
    call.db.setString(
        key, args.array(), args.start(argument), args.length(argument), deadlineMillis);
    call.db.announce(EventClass.STRING, "set", key);
  }

  private static void storeExpiring(Call call, Key key, int argument, long deadlineMillis) {
    store(call, key, argument, deadlineMillis);
    if (deadlineMillis != Value.FOREVER) {
      call.db.announce(EventClass.GENERIC, "expire", key);
    }
  }

  private static void set(Call call) {
    if (call.args.count() == 3) {
      store(call, call.key(1), 2, Value.FOREVER);
      call.reply.ok();
    } else {
      setWithOptions(call);
    }
  }

  private static void setWithOptions(Call call) {
    Request args = call.args;
    Lifetime lifetime = new Lifetime("keepttl");
    boolean ifAbsent = false;
    boolean ifPresent = false;
    boolean get = false;
    int compared = 0;
    boolean mayCompare = !call.execution.isFirstVersion;
    for (int i = 3; i < args.count(); i++) {
      if (args.is(i, "nx") && !ifPresent && compared == 0) {
        ifAbsent = true;
      } else if (args.is(i, "xx") && !ifAbsent && compared == 0) {
        ifPresent = true;
      } else if ((args.is(i, "ifeq") || args.is(i, "ifne"))
          && mayCompare
          && !ifAbsent
          && !ifPresent
          && compared == 0) {
        compared = ++i;
        call.expectArguments(compared);
      } else if (args.is(i, "get")) {
        get = true;
      } else {
        i = lifetime.parse(args, i);
      }
    }
    long deadlineMillis = lifetime.deadlineMillis(call, "set");
    Key key = call.key(1);
    Value old = get || compared > 0 ? find(call, key) : call.db.find(key);
    boolean allowed =
        compared > 0
            ? holds(call, old, compared) == args.is(compared - 1, "ifeq")
            : old == null ? !ifPresent : !ifAbsent;
    if (get) {
      reply(call, old);
    } else if (allowed) {
      call.reply.ok();
    } else {
      call.reply.nil();
    }
    if (allowed && lifetime.hasKeyword && old != null) {
      store(call, key, 2, old.deadlineMillis());
    } else if (allowed) {
      storeExpiring(call, key, 2, deadlineMillis);
    }
  }

  private static boolean holds(Call call, @Nullable Value value, int index) {
    int start = call.args.start(index);
    return value instanceof StringValue string
        && Arrays.equals(
            string.read(call.budget, 0),
            0,
            string.length(),
            call.args.array(),
            start,
            start + call.args.length(index));
  }

  private static void setExpiring(Call call, Deadline form, String command) {
    storeExpiring(call, call.key(1), 3, form.positive(call, 2, command));
    call.reply.ok();
  }

  private static void getSet(Call call) {
    reply(call, find(call, call.key(1)));
    store(call, call.key(1), 2, Value.FOREVER);
  }

  private static void getDelete(Call call) {
    reply(call, find(call, call.key(1)));
    call.db.delete(call.key(1));
  }

  private static void getExpire(Call call) {
    Lifetime lifetime = new Lifetime("persist");
    for (int i = 2; i < call.args.count(); i++) {
      i = lifetime.parse(call.args, i);
    }
    Key key = call.key(1);
    StringValue string = find(call, key);
    if (string == null) {
      call.reply.nil();
      return;
    }
    long deadlineMillis = lifetime.deadlineMillis(call, "getex");
    reply(call, string);
    if (lifetime.form != null) {
      ExpiryCommands.expireAt(call, key, deadlineMillis);
    } else if (lifetime.hasKeyword) {
      ExpiryCommands.persist(call, key);
    }
  }

  private static void getAll(Call call) {
    call.reply.array(call.args.count() - 1);
    for (int i = 1; i < call.args.count(); i++) {
      reply(call, call.db.find(call.key(i)));
    }
  }

  private static void setAll(Call call) {
    checkPairs(call, "mset");
    storePairs(call);
    call.reply.ok();
  }

  private static void setAllIfAbsent(Call call, String command) {
    checkPairs(call, command);
    boolean allAbsent = true;
    for (int i = 1; i < call.args.count() && allAbsent; i += 2) {
      allAbsent = call.db.find(call.key(i)) == null;
    }
    if (allAbsent) {
      storePairs(call);
    }
    call.reply.flag(allAbsent);
  }

  private static void checkPairs(Call call, String command) {
    if (call.args.count() % 2 == 0) {
      throw ErrorReply.wrongArity(command);
    }
  }

  private static void storePairs(Call call) {
    for (int i = 1; i < call.args.count(); i += 2) {
      store(call, call.key(i), i + 1, Value.FOREVER);
    }
  }

  private static void append(Call call) {
    Key key = call.key(1);
    write(call, key, length(find(call, key)), 2, "append");
  }

  private static void setRange(Call call) {
    long offset = call.args.integer(2);
    if (offset < 0) {
      throw new ErrorReply("ERR offset is out of range");
    }
    Key key = call.key(1);
    if (call.args.length(3) == 0) {
      call.reply.integer(length(find(call, key)));
    } else {
      write(call, key, offset, 3, "setrange");
    }
  }

  private static void write(Call call, Key key, long offset, int argument, String event) {
    Request args = call.args;
    call.reply.integer(
        call.db.writeString(
            key, offset, args.array(), args.start(argument), args.length(argument)));
    call.db.announce(EventClass.STRING, event, key);
  }

  private static void getRange(Call call) {
    long start = call.args.integer(2);
    long stop = call.args.integer(3);
    StringValue string = find(call, call.key(1));
    if (string == null) {
      call.reply.bulk("");
    } else {
      Span span = Span.ofString(start, stop, string.length());
      string.reply(call.reply, span.from(), span.size());
    }
  }

  private static void decrement(Call call) {
    long amount = call.args.integer(2);
    if (amount == Long.MIN_VALUE) {
      throw new ErrorReply("ERR decrement would overflow");
    }
    increment(call, -amount);
  }

  private static void increment(Call call, long amount) {
    Key key = call.key(1);
    StringValue old = find(call, key);
    long value =
        old == null
            ? 0
            : Numbers.parseLong(old.read(call.budget, 0), 0, old.length(), Numbers.NOT_AN_INTEGER);
    long sum = Numbers.sum(value, amount);
    replace(call, key, old, Numbers.toBytes(sum), "incrby");
    call.reply.integer(sum);
  }

  private static void incrementFloat(Call call) {
    Key key = call.key(1);
    StringValue old = find(call, key);
    BigDecimal value =
        old == null
            ? BigDecimal.ZERO
            : Numbers.parseTerm(
                old.read(call.budget, Numbers.parseCost(old.length())),
                0,
                old.length(),
                Numbers.NOT_A_FLOAT);
    byte[] sum = Numbers.sum(value, call.args.term(2), call.budget);
    call.tally(sum.length);
    replace(call, key, old, sum, "incrbyfloat");
    call.reply.bulk(sum);
  }

  private static void replace(Call call, Key key, @Nullable Value old, byte[] bytes, String event) {
    long deadlineMillis = old == null ? Value.FOREVER : old.deadlineMillis();
    call.db.setString(key, bytes, 0, bytes.length, deadlineMillis);
    call.db.announce(EventClass.STRING, event, key);
  }
}
