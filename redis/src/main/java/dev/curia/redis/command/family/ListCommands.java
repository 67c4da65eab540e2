package dev.curia.redis.command.family;

import static dev.curia.redis.command.Command.blocks;
import static dev.curia.redis.command.Command.grows;
import static dev.curia.redis.command.Command.reads;
import static dev.curia.redis.command.Command.writes;
import static dev.curia.redis.command.KeySpec.BEFORE_TIMEOUT;
import static dev.curia.redis.command.KeySpec.FIRST;
import static dev.curia.redis.command.KeySpec.FIRST_TWO;
import static dev.curia.redis.command.KeySpec.counted;

import dev.curia.redis.command.Call;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.argument.MultiPop;
import dev.curia.redis.command.argument.Span;
import dev.curia.redis.data.ListValue;
import dev.curia.redis.events.EventClass;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.replication.machine.Key;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The commands on lists. */
public final class ListCommands {
  public static final List<Command> COMMANDS =
      List.of(
          grows("lpush", -3, FIRST, call -> push(call, true)),
          grows("rpush", -3, FIRST, call -> push(call, false)),
          grows("lpushx", -3, FIRST, call -> pushIfPresent(call, true)),
          grows("rpushx", -3, FIRST, call -> pushIfPresent(call, false)),
          writes("lpop", -2, FIRST, call -> pop(call, true)),
          writes("rpop", -2, FIRST, call -> pop(call, false)),
          blocks("blpop", -3, BEFORE_TIMEOUT, call -> blockingPop(call, true)),
          blocks("brpop", -3, BEFORE_TIMEOUT, call -> blockingPop(call, false)),
          writes("lmpop", -4, counted(1), ListCommands::multiPop),
          blocks("blmpop", -5, counted(2), ListCommands::blockingMultiPop),
          writes("lmove", 5, FIRST_TWO, call -> move(call, isLeft(call, 3), isLeft(call, 4))),
          writes("rpoplpush", 3, FIRST_TWO, call -> move(call, false, true)),
          blocks("blmove", 6, FIRST_TWO, call -> awaitMove(call, isLeft(call, 3), isLeft(call, 4))),
          blocks("brpoplpush", 4, FIRST_TWO, call -> awaitMove(call, false, true)),
          reads("llen", 2, FIRST, call -> KeyCommands.size(call, ListValue.class)),
          reads("lindex", 3, FIRST, ListCommands::get),
          reads("lrange", 4, FIRST, ListCommands::range),
          reads("lpos", -3, FIRST, ListCommands::positions),
          grows("lset", 4, FIRST, ListCommands::set),
          grows("linsert", 5, FIRST, ListCommands::insert),
          writes("lrem", 4, FIRST, ListCommands::remove),
          writes("ltrim", 4, FIRST, ListCommands::trim));

  private ListCommands() {}

  private static @Nullable ListValue find(Call call) {
    return call.db.find(call.key(1), ListValue.class);
  }

  private static boolean isLeft(Call call, int index) {
    return MultiPop.isStart(call, index, "left", "right");
  }

  private static void push(Call call, boolean left) {
    Key key = call.key(1);
    ListValue list = call.db.editOrCreate(key, ListValue.class);
    for (int i = 2; i < call.args.count(); i++) {
      list.push(left, call.args.bytes(i));
    }
    call.db.changed(key, list, EventClass.LIST, left ? "lpush" : "rpush");
    call.reply.integer(list.size());
  }

  private static void pushIfPresent(Call call, boolean left) {
    if (find(call) == null) {
      call.reply.integer(0);
    } else {
      push(call, left);
    }
  }

  private static void pop(Call call, boolean left) {
    if (call.args.count() > 3) {
      throw ErrorReply.wrongArity(left ? "lpop" : "rpop");
    }
    boolean many = call.args.count() == 3;
    long count = many ? call.args.positive(2) : 1;
    Key key = call.key(1);
    ListValue list = call.db.edit(key, ListValue.class);
    if (list != null) {
      take(call, key, list, left, count, many);
    } else if (many) {
      call.reply.nilArray();
    } else {
      call.reply.nil();
    }
  }

  private static void take(
      Call call, Key key, ListValue list, boolean left, long count, boolean asArray) {
    long taken = Math.min(count, list.size());
    if (asArray) {
      call.reply.array(taken);
    }
    for (long i = 0; i < taken; i++) {
      call.reply.bulk(list.pop(left));
    }
    if (taken > 0) {
      call.db.changed(key, list, EventClass.LIST, left ? "lpop" : "rpop");
    }
  }

  /** Pops from the first key that has a list, and returns whether there was one. */
  private static boolean popFirst(Call call, MultiPop pop, boolean asArray) {
    for (int i = pop.firstKey(); i <= pop.lastKey(); i++) {
      Key key = call.key(i);
      ListValue list = call.db.edit(key, ListValue.class);
      if (list != null) {
        call.reply.array(2);
        call.echo(i);
        take(call, key, list, pop.fromStart(), pop.count(), asArray);
        return true;
      }
    }
    return false;
  }

  private static void blockingPop(Call call, boolean left) {
    int lastKey = call.args.count() - 2;
    long timeoutMillis = call.timeoutMillis(lastKey + 1);
    if (!popFirst(call, new MultiPop(1, lastKey, left, 1), false)) {
      call.block(1, lastKey, ListValue.class, timeoutMillis);
    }
  }

  private static void multiPop(Call call) {
    if (!popFirst(call, MultiPop.parse(call, 1, "left", "right"), true)) {
      call.reply.nilArray();
    }
  }

  private static void blockingMultiPop(Call call) {
    MultiPop pop = MultiPop.parse(call, 2, "left", "right");
    long timeoutMillis = call.timeoutMillis(1);
    if (!popFirst(call, pop, true)) {
      call.block(pop.firstKey(), pop.lastKey(), ListValue.class, timeoutMillis);
    }
  }

  private static void awaitMove(Call call, boolean fromLeft, boolean toLeft) {
    long timeoutMillis = call.timeoutMillis(call.args.count() - 1);
    if (call.origin == Call.Origin.CLIENT && find(call) == null) {
      call.blockMove(timeoutMillis);
    } else {
      move(call, fromLeft, toLeft);
    }
  }

  private static void move(Call call, boolean fromLeft, boolean toLeft) {
    Key sourceKey = call.key(1);
    Key targetKey = call.key(2);
    ListValue source = call.db.edit(sourceKey, ListValue.class);
    if (source == null) {
      call.reply.nil();
      return;
    }
    ListValue target = call.db.editOrCreate(targetKey, ListValue.class);
    byte[] element = source.pop(fromLeft);
    target.push(toLeft, element);
    call.db.changed(targetKey, target, EventClass.LIST, toLeft ? "lpush" : "rpush");
    call.db.changed(sourceKey, source, EventClass.LIST, fromLeft ? "lpop" : "rpop");
    call.reply.bulk(element);
  }

  /** The place that the second argument names, or -1 if it is outside the list. */
  private static int index(Call call, ListValue list) {
    long index = call.args.integer(2);
    long fromLeft = index < 0 ? index + list.size() : index;
    return fromLeft < 0 || fromLeft >= list.size() ? -1 : (int) fromLeft;
  }

  private static void get(Call call) {
    ListValue list = find(call);
    int index = list == null ? -1 : index(call, list);
    call.reply.bulk(list == null || index < 0 ? null : list.get(index));
  }

  private static void set(Call call) {
    if (find(call) == null) {
      throw new ErrorReply("ERR no such key");
    }
    Key key = call.key(1);
    ListValue list = call.db.editOrCreate(key, ListValue.class);
    int index = index(call, list);
    if (index < 0) {
      throw new ErrorReply("ERR index out of range");
    }
    list.set(index, call.args.bytes(3));
    call.db.changed(key, list, EventClass.LIST, "lset");
    call.reply.ok();
  }

  private static void range(Call call) {
    long start = call.args.integer(2);
    long stop = call.args.integer(3);
    ListValue list = find(call);
    Span span = Span.of(start, stop, list == null ? 0 : list.size());
    call.reply.array(span.size());
    for (int i = span.from(); list != null && i < span.to(); i++) {
      call.reply.bulk(list.get(i));
    }
  }

  private static void positions(Call call) {
    long rank = 1;
    long count = -1;
    long maxLength = 0;
    for (int i = 3; i < call.args.count(); i += 2) {
      switch (call.args.word(i)) {
        case "rank" -> rank = call.args.signed(i + 1);
        case "count" -> count = call.args.integer(i + 1, 0, "ERR COUNT can't be negative");
        case "maxlen" -> maxLength = call.args.integer(i + 1, 0, "ERR MAXLEN can't be negative");
        default -> throw ErrorReply.syntax();
      }
      if (rank == 0) {
        throw new ErrorReply(
            "ERR RANK can't be zero: use 1 to start from the first match, 2 from the second ..."
                + " or use negative to start from the end of the list");
      }
    }
    List<Integer> found =
        search(
            call,
            call.args.bytes(2),
            rank,
            count == 0 ? Long.MAX_VALUE : Math.max(count, 1),
            maxLength == 0 ? Long.MAX_VALUE : maxLength);
    if (count >= 0) {
      call.reply.array(found.size());
    } else if (found.isEmpty()) {
      call.reply.nil();
    }
    found.forEach(call.reply::integer);
  }

  private static List<Integer> search(
      Call call, byte[] element, long rank, long count, long maxLength) {
    ListValue list = find(call);
    List<Integer> found = call.list();
    long toSkip = Math.abs(rank) - 1;
    int steps = 0;
    for (;
        list != null && steps < Math.min(list.size(), maxLength) && found.size() < count;
        steps++) {
      int index = rank > 0 ? steps : list.size() - 1 - steps;
      if (Arrays.equals(list.get(index), element) && toSkip-- <= 0) {
        found.add(index);
      }
    }
    call.tally(steps / 8);
    return found;
  }

  private static void insert(Call call) {
    boolean before = MultiPop.isStart(call, 2, "before", "after");
    List<Integer> pivot = search(call, call.args.bytes(3), 1, 1, Long.MAX_VALUE);
    if (pivot.isEmpty()) {
      call.reply.integer(find(call) == null ? 0 : -1);
      return;
    }
    Key key = call.key(1);
    ListValue list = call.db.editOrCreate(key, ListValue.class);
    list.insert(pivot.get(0) + (before ? 0 : 1), call.args.bytes(4));
    call.db.changed(key, list, EventClass.LIST, "linsert");
    call.reply.integer(list.size());
  }

  private static void remove(Call call) {
    long count = call.args.signed(2);
    Key key = call.key(1);
    ListValue list = call.db.edit(key, ListValue.class);
    if (list == null) {
      call.reply.integer(0);
      return;
    }
    long limit = count == 0 ? Long.MAX_VALUE : Math.abs(count);
    int removed =
        list.remove(call.args.bytes(3), limit, count >= 0, steps -> call.tally(steps / 8));
    if (removed > 0) {
      call.db.changed(key, list, EventClass.LIST, "lrem");
    }
    call.reply.integer(removed);
  }

  private static void trim(Call call) {
    long start = call.args.integer(2);
    long stop = call.args.integer(3);
    Key key = call.key(1);
    ListValue list = call.db.edit(key, ListValue.class);
    if (list != null) {
      Span kept = Span.of(start, stop, list.size());
      list.drop(false, list.size() - kept.to());
      list.drop(true, list.size() - kept.size());
      call.db.changed(key, list, EventClass.LIST, "ltrim");
    }
    call.reply.ok();
  }
}
