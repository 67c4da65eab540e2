package dev.curia.redis.command.family;

import static dev.curia.redis.command.Command.Flag.SINCE_VERSION_2;
import static dev.curia.redis.command.Command.reads;
import static dev.curia.redis.command.Command.writes;
import static dev.curia.redis.command.KeySpec.ALL;

import dev.curia.redis.command.Call;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.argument.ScanOptions;
import dev.curia.redis.data.Value;
import dev.curia.redis.key.StoredKeys;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Glob;
import dev.curia.replication.machine.Key;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;

/**
 * The commands on whole databases. All databases lie in one table, so a walk through one passes the
 * others' keys too.
 */
public final class DatabaseCommands {
  public static final List<Command> COMMANDS =
      List.of(
          reads("keys", 2, ALL, DatabaseCommands::keys),
          reads("scan", -2, ALL, DatabaseCommands::scan),
          reads("randomkey", 1, ALL, DatabaseCommands::randomKey),
          reads("dbsize", 1, ALL, call -> call.reply.integer(size(call))),
          writes("flushall", -1, ALL, call -> flush(call, true)),
          writes("flushdb", -1, ALL, call -> flush(call, false)),
          writes("swapdb", 3, ALL, DatabaseCommands::swap).with(SINCE_VERSION_2));

  private static final int ARRAY_BYTES = 24;
  private static final int STRIDE = 4096;
  private static final long CURSOR_MASK = 0xFFFFFFFFL;

  private DatabaseCommands() {}

  private static long size(Call call) {
    return call.db.census().keys(call.execution.database);
  }

  private static void keys(Call call) {
    ScanOptions options =
        new ScanOptions(new Glob(call.args.bytes(1), call.budget), STRIDE, "", true);
    List<byte[]> names = call.list();
    long cursor = 0;
    do {
      cursor = collect(call, cursor, options, names);
    } while (cursor != 0);
    reply(call, names);
  }

  private static void scan(Call call) {
    long cursor = ScanOptions.cursor(call, 1) & CURSOR_MASK;
    List<byte[]> names = call.list();
    long next = collect(call, cursor, ScanOptions.parse(call, 2, "type"), names);
    call.reply.array(2);
    call.reply.bulk(next);
    reply(call, names);
  }

  private static long collect(Call call, long cursor, ScanOptions options, List<byte[]> names) {
    long all = call.db.census().keys();
    if (size(call) == 0 && all > 0) {
      return 0;
    }
    // A small database beside a large one would otherwise take as many calls as the large one.
    long stride = Math.min(16L * STRIDE, options.count() * (all / Math.max(1, size(call))));
    return call.db.scan(
        cursor,
        (int) Math.max(options.count(), stride),
        (key, value) -> {
          call.tally(1);
          if (StoredKeys.database(key) != call.execution.database) {
            return;
          }
          byte[] name = StoredKeys.name(key);
          if (options.pattern().matches(name)
              && (options.type().isEmpty() || options.type().equals(value.type()))) {
            call.budget.borrow(ARRAY_BYTES + name.length);
            names.add(name);
          }
        });
  }

  private static void reply(Call call, List<byte[]> names) {
    call.reply.array(names.size());
    names.forEach(call.reply::bulk);
  }

  private static void randomKey(Call call) {
    ScanOptions options = new ScanOptions(Glob.any(), 16, "", true);
    List<byte[]> names = call.list();
    long cursor = call.execution.random().nextInt() & CURSOR_MASK;
    // A scan from the middle may reach the end before it has found a key, and then wraps once.
    for (int ends = 0; names.isEmpty() && ends < 2; ends += cursor == 0 ? 1 : 0) {
      cursor = collect(call, cursor, options, names);
    }
    call.reply.bulk(
        names.isEmpty() ? null : names.get(call.execution.random().nextInt(names.size())));
  }

  private static List<Key> keysOf(Call call, IntPredicate databases) {
    List<Key> keys = call.list();
    long cursor = 0;
    do {
      cursor =
          call.db.scan(
              cursor,
              STRIDE,
              (key, _) -> {
                if (databases.test(StoredKeys.database(key))) {
                  call.budget.borrow(2 * ARRAY_BYTES);
                  keys.add(key);
                }
              });
    } while (cursor != 0);
    return keys;
  }

  /**
   * It removes the database's keys, or else removes all and puts the others back, whichever is
   * less.
   */
  private static void flush(Call call, boolean everything) {
    checkFlushMode(call, 1, "ERR syntax error");
    call.tally(call.db.census().hiddenKeys());
    int database = call.execution.database;
    long others = everything ? 0 : call.db.census().keys() - size(call);
    if (others == 0) {
      call.db.flush(List.of());
    } else if (2 * others < size(call)) {
      call.db.flush(keysOf(call, other -> other != database));
    } else if (size(call) > 0) {
      call.db.listener().flushed();
      keysOf(call, other -> other == database).forEach(call.db::remove);
    }
    call.reply.ok();
  }

  private static void swap(Call call) {
    call.args.integer(1, Long.MIN_VALUE, "ERR invalid first DB index");
    call.args.integer(2, Long.MIN_VALUE, "ERR invalid second DB index");
    int first = call.database(1);
    int second = call.database(2);
    Map<Key, Value> moved = call.map();
    for (Key key :
        keysOf(call, database -> first != second && (database == first || database == second))) {
      call.budget.borrow(3 * ARRAY_BYTES + key.length());
      moved.put(
          StoredKeys.of(first + second - StoredKeys.database(key), StoredKeys.name(key)),
          call.db.take(key));
    }
    moved.forEach(call.db::put);
    call.reply.ok();
  }

  /** Allows SYNC or ASYNC as the last argument. Both mean the same here. */
  public static void checkFlushMode(Call call, int index, String error) {
    int count = call.args.count();
    if (count > index + 1
        || (count > index && !call.args.is(index, "sync") && !call.args.is(index, "async"))) {
      throw new ErrorReply(error);
    }
  }
}
