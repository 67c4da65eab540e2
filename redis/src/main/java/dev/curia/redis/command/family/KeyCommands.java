package dev.curia.redis.command.family;

import static dev.curia.redis.command.Command.Flag.SINCE_VERSION_2;
import static dev.curia.redis.command.Command.grows;
import static dev.curia.redis.command.Command.reads;
import static dev.curia.redis.command.Command.writes;
import static dev.curia.redis.command.KeySpec.EVERY;
import static dev.curia.redis.command.KeySpec.FIRST;
import static dev.curia.redis.command.KeySpec.FIRST_TWO;

import dev.curia.redis.command.Call;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.KeySpec;
import dev.curia.redis.data.CollectionValue;
import dev.curia.redis.data.KeyspaceStats;
import dev.curia.redis.data.Value;
import dev.curia.redis.events.EventClass;
import dev.curia.redis.key.StoredKeys;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Key;
import java.util.List;
import java.util.function.Predicate;

/** The commands on keys of any type. */
public final class KeyCommands {
  public static final List<Command> COMMANDS =
      List.of(
          writes("del", -2, EVERY, call -> count(call, call.db::delete)),
          writes("unlink", -2, EVERY, call -> count(call, call.db::delete)),
          reads("exists", -2, EVERY, call -> count(call, key -> call.db.find(key) != null)),
          reads("touch", -2, EVERY, call -> count(call, key -> call.db.find(key) != null)),
          reads("type", 2, FIRST, KeyCommands::type),
          reads("memory|usage", -3, KeySpec.at(2), KeyCommands::memoryUsage),
          writes("rename", 3, FIRST_TWO, KeyCommands::rename),
          writes("renamenx", 3, FIRST_TWO, call -> call.reply.flag(move(call, false))),
          writes("move", 3, KeyCommands::declareMove, KeyCommands::moveAcross)
              .with(SINCE_VERSION_2),
          grows("copy", -3, KeyCommands::declareCopy, KeyCommands::copy),
          grows("sort", -2, Sort::declare, call -> Sort.run(call, true)),
          reads("sort_ro", -2, Sort::declare, call -> Sort.run(call, false)));

  private KeyCommands() {}

  private static void count(Call call, Predicate<Key> action) {
    int count = 0;
    for (int i = 1; i < call.args.count(); i++) {
      count += action.test(call.key(i)) ? 1 : 0;
    }
    call.reply.integer(count);
  }

  /** Replies with the size of the first key's collection. */
  public static void size(Call call, Class<? extends CollectionValue> type) {
    CollectionValue collection = call.db.find(call.key(1), type);
    call.reply.integer(collection == null ? 0 : collection.size());
  }

  private static void type(Call call) {
    Value value = call.db.find(call.key(1));
    call.reply.status(value == null ? "none" : value.type());
  }

  /** The estimate is kept up to date, so SAMPLES has nothing to save. */
  private static void memoryUsage(Call call) {
    if (call.args.count() > 3) {
      if (!call.args.is(3, "samples")) {
        throw ErrorReply.syntax();
      }
      call.args.positive(4);
      call.expectEnd(5);
    }
    Key key = call.key(2);
    Value value = call.db.find(key);
    if (value == null) {
      call.reply.nil();
    } else {
      call.reply.integer(
          call.execution.isFirstVersion
              ? KeyspaceStats.firstVersionBytes(key, value)
              : KeyspaceStats.bytes(key, value));
    }
  }

  private static void rename(Call call) {
    move(call, true);
    call.reply.ok();
  }

  private static boolean move(Call call, boolean replace) {
    Key source = call.key(1);
    Key target = call.key(2);
    if (call.db.find(source) == null) {
      throw new ErrorReply("ERR no such key");
    }
    if (source.equals(target) || (call.db.find(target) != null && !replace)) {
      return false;
    }
    call.db.put(target, call.db.take(source));
    call.db.announce(EventClass.GENERIC, "rename_from", source);
    call.db.announce(EventClass.GENERIC, "rename_to", target);
    return true;
  }

  /** The database that an argument names, or else the present one, since the command then fails. */
  private static int databaseOr(Request request, int index, int present) {
    for (int database = 0; database < StoredKeys.DATABASES; database++) {
      if (request.length(index) <= 2 && request.is(index, String.valueOf(database))) {
        return database;
      }
    }
    return present;
  }

  private static void declareMove(Request request, KeySpec.Declaration declaration) {
    FIRST.declare(request, declaration);
    declaration.key(KeySpec.key(databaseOr(request, 2, declaration.database()), request, 1));
  }

  private static void moveAcross(Call call) {
    Key source = call.key(1);
    Key target = KeySpec.key(call.database(2), call.args, 1);
    if (source.equals(target)) {
      throw new ErrorReply("ERR source and destination objects are the same");
    }
    boolean moves = call.db.find(source) != null && call.db.find(target) == null;
    if (moves) {
      call.db.put(target, call.db.take(source));
      call.db.announce(EventClass.GENERIC, "move_from", source);
      call.db.announce(EventClass.GENERIC, "move_to", target);
    }
    call.reply.flag(moves);
  }

  private static void declareCopy(Request request, KeySpec.Declaration declaration) {
    int database = declaration.database();
    for (int i = 3; i + 1 < request.count(); i++) {
      database = request.is(i, "db") ? databaseOr(request, ++i, database) : database;
    }
    FIRST.declare(request, declaration);
    declaration.key(KeySpec.key(database, request, 2));
  }

  private static void copy(Call call) {
    boolean replace = false;
    int database = call.execution.database;
    for (int i = 3; i < call.args.count(); i++) {
      switch (call.args.word(i)) {
        case "replace" -> replace = true;
        case "db" -> database = call.database(++i);
        default -> throw ErrorReply.syntax();
      }
    }
    Key target = KeySpec.key(database, call.args, 2);
    if (target.equals(call.key(1))) {
      throw new ErrorReply("ERR source and destination objects are the same");
    }
    Value value = call.db.find(call.key(1));
    if (value == null || (call.db.find(target) != null && !replace)) {
      call.reply.flag(false);
      return;
    }
    call.tally(value.bytes() / 64);
    call.db.put(target, call.db.copyOf(value));
    call.db.setDeadline(target, value.deadlineMillis());
    call.db.announce(EventClass.GENERIC, "copy_to", target);
    call.reply.flag(true);
  }
}
