package dev.curia.redis.command.family;

import static dev.curia.redis.command.Command.grows;
import static dev.curia.redis.command.Command.reads;
import static dev.curia.redis.command.Command.writes;
import static dev.curia.redis.command.KeySpec.ALL;
import static dev.curia.redis.command.KeySpec.EVERY;
import static dev.curia.redis.command.KeySpec.FIRST;
import static dev.curia.redis.command.KeySpec.FIRST_TWO;

import dev.curia.redis.command.Call;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.KeySpec;
import dev.curia.redis.command.argument.ScanOptions;
import dev.curia.redis.data.CollectionValue;
import dev.curia.redis.data.KeyspaceStats;
import dev.curia.redis.data.StoredKeys;
import dev.curia.redis.data.Value;
import dev.curia.redis.events.EventClass;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Glob;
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
          reads("memory|usage", -3, new KeySpec.Range(2, 2, 1), KeyCommands::memoryUsage),
          writes("rename", 3, FIRST_TWO, KeyCommands::rename),
          writes("renamenx", 3, FIRST_TWO, call -> call.reply.flag(move(call, false))),
          grows("copy", -3, FIRST_TWO, KeyCommands::copy),
          grows("sort", -2, Sort::declare, call -> Sort.run(call, true)),
          reads("sort_ro", -2, Sort::declare, call -> Sort.run(call, false)),
          reads("keys", 2, ALL, KeyCommands::keys),
          reads("scan", -2, ALL, KeyCommands::scan),
          reads("randomkey", 1, ALL, KeyCommands::randomKey),
          reads("dbsize", 1, ALL, call -> call.reply.integer(call.db.census().keys())),
          writes("flushall", -1, ALL, KeyCommands::flush),
          writes("flushdb", -1, ALL, KeyCommands::flush));

  private static final int ARRAY_BYTES = 24;
  private static final long CURSOR_MASK = 0xFFFFFFFFL;

  private KeyCommands() {}

  private static void count(Call call, Predicate<Key> action) {
    int count = 0;
    for (int i = 1; i < call.args.count(); i++) {
      count += action.test(call.key(i)) ? 1 : 0;
    }
    call.reply.integer(count);
  }

  /** Replies with the size of the first key's collection. */
  static void size(Call call, Class<? extends CollectionValue> type) {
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
    call.db.rename(source, target);
    call.db.announce(EventClass.GENERIC, "rename_from", source);
    call.db.announce(EventClass.GENERIC, "rename_to", target);
    return true;
  }

  private static void copy(Call call) {
    boolean replace = false;
    for (int i = 3; i < call.args.count(); i++) {
      switch (call.args.word(i)) {
        case "replace" -> replace = true;
        case "db" -> ServerCommands.checkDatabase(call, ++i);
        default -> throw ErrorReply.syntax();
      }
    }
    Key target = call.key(2);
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

  private static void keys(Call call) {
    ScanOptions options =
        new ScanOptions(new Glob(call.args.bytes(1), call.budget), 4096, "", true);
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
    return call.db.scan(
        cursor,
        options.count(),
        (key, value) -> {
          call.tally(1);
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

  private static void flush(Call call) {
    checkFlushMode(call, 1, "ERR syntax error");
    call.tally(call.db.census().hiddenKeys());
    call.db.flush();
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
