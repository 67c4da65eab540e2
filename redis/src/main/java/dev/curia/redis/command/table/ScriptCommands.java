package dev.curia.redis.command.table;

import static dev.curia.redis.command.Command.Flag.GROWS;
import static dev.curia.redis.command.Command.Flag.NO_SCRIPTS;
import static dev.curia.redis.command.Command.Flag.STATELESS;
import static dev.curia.redis.command.Command.plain;
import static dev.curia.redis.command.KeySpec.ALL;
import static dev.curia.redis.command.KeySpec.NONE;

import dev.curia.lua.Script;
import dev.curia.redis.budget.Budget;
import dev.curia.redis.budget.Cost;
import dev.curia.redis.command.Call;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.KeySpec;
import dev.curia.redis.command.UnitContext;
import dev.curia.redis.command.family.DatabaseCommands;
import dev.curia.redis.data.StringValue;
import dev.curia.redis.data.Value;
import dev.curia.redis.key.StoredKeys;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Key;
import java.util.List;
import java.util.stream.Stream;

/** EVAL and its kin. Each script is stored under a key of its own, which EVALSHA only reads. */
final class ScriptCommands {
  /** Programs that build a new script for each call would otherwise fill the memory. */
  private static final long EVAL_CACHE_MILLIS = 60 * 60_000;

  /** About what a script takes in the store, beyond its text. */
  private static final int STORED_BYTES = 1024;

  private static final KeySpec SCRIPT_KEYS =
      KeySpec.both(
          KeySpec.counted(2),
          (request, declaration) -> {
            declaration.publishes();
            if (request.is(2, "0")) {
              declaration.all();
            }
          });
  private static final KeySpec BY_TEXT =
      KeySpec.both(
          SCRIPT_KEYS,
          (request, declaration) -> {
            Key script = keyOfText(request, 1);
            declaration.cachesScript(script);
            declaration.runsScript(script);
          });
  private static final KeySpec BY_SHA =
      KeySpec.both(
          SCRIPT_KEYS,
          (request, declaration) -> {
            Key script = keyOfSha(request, 1);
            declaration.readsInternal(script);
            declaration.runsScript(script);
          });
  private static final KeySpec LOADED =
      (request, declaration) -> declaration.writesInternal(keyOfText(request, 2));

  static final List<Command> COMMANDS =
      Stream.of(
              plain("eval", -3, BY_TEXT, call -> eval(call, false)),
              plain("eval_ro", -3, BY_TEXT, call -> eval(call, true)),
              plain("evalsha", -3, BY_SHA, call -> evalSha(call, false)),
              plain("evalsha_ro", -3, BY_SHA, call -> evalSha(call, true)),
              plain("script|load", 3, LOADED, ScriptCommands::load).with(GROWS),
              plain("script|exists", -3, ScriptCommands::declareEach, ScriptCommands::exists),
              plain("script|show", 3, ScriptCommands::declareEach, ScriptCommands::show),
              plain("script|flush", -2, ALL, ScriptCommands::flush),
              plain("script|kill", 2, NONE, ScriptCommands::kill).with(STATELESS))
          .map(command -> command.with(NO_SCRIPTS))
          .toList();

  private ScriptCommands() {}

  private static Key keyOfText(Request request, int index) {
    return StoredKeys.script(Script.sha(request.bytes(index)));
  }

  private static Key keyOfSha(Request request, int index) {
    return StoredKeys.script(request.word(index));
  }

  private static void declareEach(Request request, KeySpec.Declaration declaration) {
    for (int i = 2; i < request.count(); i++) {
      declaration.readsInternal(keyOfSha(request, i));
    }
  }

  private static int keyCount(Call call) {
    long count = call.args.integer(2);
    if (count > call.args.count() - 3) {
      throw new ErrorReply("ERR Number of keys can't be greater than number of args");
    }
    if (count < 0) {
      throw new ErrorReply("ERR Number of keys can't be negative");
    }
    return (int) count;
  }

  private static Script compile(Call call, int index) {
    call.budget.spend((long) Cost.BYTE * call.args.length(index));
    byte[] text = call.args.bytes(index);
    return call.execution.scripts.compiled(Script.sha(text), text.length, () -> text, call.budget);
  }

  private static void store(Call call, Script script, long deadlineMillis) {
    Key key = StoredKeys.script(script.sha());
    call.db.setString(key, script.text(), 0, script.text().length, deadlineMillis);
  }

  private static void eval(Call call, boolean readOnly) {
    int keyCount = keyCount(call);
    Script script = compile(call, 1);
    Key key = StoredKeys.script(script.sha());
    if (call.execution.declared.mayWrite(key)
        && hasRoomFor(call, script)
        && call.db.script(key) == null) {
      store(call, script, call.db.latestMillis() + EVAL_CACHE_MILLIS);
    }
    new ScriptRun(call, script, keyCount, readOnly).run();
  }

  /** A script must still run when there is no room to keep it, since it may be one that deletes. */
  private static boolean hasRoomFor(Call call, Script script) {
    UnitContext execution = call.execution;
    return !execution.firstVersion.memoryFull
        && (!execution.room.isExact() || execution.fits(STORED_BYTES + 2L * script.text().length));
  }

  private static void evalSha(Call call, boolean readOnly) {
    int keyCount = keyCount(call);
    String sha = call.args.word(1);
    StringValue text = text(call, sha);
    Script script =
        call.execution.scripts.compiled(
            sha, text.length(), () -> text.toBytes(Budget.NONE), call.budget);
    new ScriptRun(call, script, keyCount, readOnly).run();
  }

  private static StringValue text(Call call, String sha) {
    StringValue text = call.db.script(StoredKeys.script(sha));
    if (text == null) {
      throw new ErrorReply("NOSCRIPT No matching script. Please use EVAL.");
    }
    return text;
  }

  private static void show(Call call) {
    StringValue text = text(call, call.args.word(2));
    text.reply(call.reply, 0, text.length());
  }

  private static void load(Call call) {
    Script script = compile(call, 2);
    store(call, script, Value.FOREVER);
    call.reply.bulk(script.sha());
  }

  private static void exists(Call call) {
    call.reply.array(call.args.count() - 2);
    for (int i = 2; i < call.args.count(); i++) {
      call.reply.flag(call.db.script(keyOfSha(call.args, i)) != null);
    }
  }

  private static void flush(Call call) {
    DatabaseCommands.checkFlushMode(call, 2, "ERR SCRIPT FLUSH only support SYNC|ASYNC option");
    call.db.flushScripts();
    call.reply.ok();
  }

  /** Scripts end at their limits, and no command runs beside one. */
  private static void kill(Call call) {
    call.reply.error("NOTBUSY No scripts in execution right now.");
  }
}
