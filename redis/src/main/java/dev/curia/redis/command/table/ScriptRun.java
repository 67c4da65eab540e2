package dev.curia.redis.command.table;

import static dev.curia.redis.command.Command.Flag.GROWS;
import static dev.curia.redis.command.Command.Flag.NO_SCRIPTS;
import static dev.curia.redis.command.Command.Flag.WRITES;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.lua.Script;
import dev.curia.lua.host.CommandRunner;
import dev.curia.lua.host.ScriptAbort;
import dev.curia.redis.budget.Cost;
import dev.curia.redis.command.Call;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.FirstVersion;
import dev.curia.redis.command.KeySpec;
import dev.curia.redis.command.NeedsAllKeys;
import dev.curia.redis.command.UnitContext;
import dev.curia.redis.command.family.ServerCommands;
import dev.curia.redis.key.StoredKeys;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.ProtocolException;
import dev.curia.redis.resp.Reply;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Keys;
import java.util.Arrays;

/** One run of a script, which decides what its {@code redis.call} may do. */
final class ScriptRun implements CommandRunner, KeySpec.Declaration {
  /** What a key or an argument takes in Lua, beyond its bytes. */
  private static final int ARGUMENT_BYTES = 128;

  private static final long CALL_COST = 400;
  private static final long REFUSAL_COST = 6 * Cost.MICROSECOND;

  private static final CommandTable COMMANDS =
      CommandTable.DATA.with("server", ServerCommands.ONLY_IN_SCRIPTS);
  private static final CommandTable FIRST_COMMANDS = COMMANDS.firstVersion();

  private final Call outer;
  private final UnitContext execution;
  private final Script script;
  private final int keyCount;
  private final boolean readOnly;
  private final Keys declared;
  private final FirstVersion first;
  private final long elementLimit;
  private final Reply reply;
  private final CommandTable commands;
  private boolean wrote;
  private boolean strayed;

  ScriptRun(Call outer, Script script, int keyCount, boolean readOnly) {
    this.outer = outer;
    this.execution = outer.execution;
    this.script = script;
    this.keyCount = keyCount;
    this.readOnly = readOnly || script.readOnly();
    this.first = execution.firstVersion;
    this.elementLimit = first.elements + FirstVersion.SCRIPT_ELEMENTS;
    this.reply = Reply.passing(outer.budget);
    outer.budget.spend(Cost.MICROSECOND + (long) Cost.LOOKUP * keyCount);
    outer.budget.borrow((long) ARGUMENT_BYTES * outer.args.count() + outer.args.encodedLength());
    commands = execution.isFirstVersion ? FIRST_COMMANDS : COMMANDS;
    Key[] keys = new Key[keyCount];
    Arrays.setAll(keys, i -> outer.key(3 + i));
    declared = keyCount == 0 ? Keys.all() : Keys.writing(keys);
    if (readOnly && script.hasShebang() && !script.readOnly()) {
      throw new ErrorReply("ERR Can not execute a script with write flag using *_ro command.");
    }
    if (first.memoryFull && script.hasShebang() && !script.readOnly() && !script.allowsOom()) {
      throw ErrorReply.outOfMemory();
    }
  }

  void run() {
    if (script.allowsOom()) {
      execution.noteWrite(false);
    }
    int database = execution.database;
    byte[] result;
    try {
      result =
          execution
              .scripts
              .lua(execution.isFirstVersion)
              .run(
                  script,
                  arguments(3, keyCount),
                  arguments(3 + keyCount, outer.args.count() - 3 - keyCount),
                  execution.random().nextLong(),
                  outer.reply.resp3() ? 3 : 2,
                  this,
                  outer.budget);
    } finally {
      execution.database = database;
      execution.scripts.ran(script, strayed);
    }
    if (result[0] == '-') {
      outer.tally(FirstVersion.UNIT_ELEMENTS);
      throw new ErrorReply(new String(result, 1, result.length - 3, ISO_8859_1));
    }
    outer.reply.encoded(result, 0, result.length);
  }

  private byte[][] arguments(int from, int count) {
    byte[][] arguments = new byte[count][];
    Arrays.setAll(arguments, i -> outer.args.bytes(from + i));
    return arguments;
  }

  @Override
  public byte[] call(byte[][] arguments, int resp) {
    if (execution.isFirstVersion && first.elements > elementLimit) {
      throw new ScriptAbort("ERR Script exceeded its limit on the work of the commands it calls");
    }
    outer.budget.spend(CALL_COST);
    reply.reset(Integer.MAX_VALUE);
    reply.resp3(resp == 3);
    reply.startLimit();
    long usedBytes = outer.db.census().firstVersionBytes();
    long borrowed = outer.budget.borrowedBytes();
    try {
      Request request =
          Request.of(
              Arrays.asList(arguments),
              execution.isFirstVersion ? FirstVersion.REQUEST_BYTES : Request.MAX_BYTES,
              outer.budget);
      new Call(execution, request, reply).run(permitted(request), Call.Origin.SCRIPT);
    } catch (ErrorReply refusal) {
      outer.budget.spend(REFUSAL_COST);
      reply.error(refusal.text());
    } catch (ProtocolException tooLong) {
      reply.error("ERR the command is over the limit of 32 MiB");
    }
    reply.endLimit(0);
    long added = Math.max(outer.db.census().firstVersionBytes() - usedBytes, 0);
    outer.tally(added / FirstVersion.STORED_BYTES_PER_ELEMENT);
    outer.budget.borrow(reply.size());
    byte[] bytes = reply.toBytes();
    reply.truncate(0);
    // The script is charged for what it makes of them.
    outer.budget.giveBack(borrowed);
    return bytes;
  }

  private Command permitted(Request request) {
    if (!commands.knows(request)) {
      throw new ErrorReply(
          "ERR Unknown command called from script, or the command is not allowed from script: '"
              + request.excerpt(0)
              + "'");
    }
    Command command;
    try {
      command = commands.resolve(request);
    } catch (ErrorReply wrongArity) {
      throw new ErrorReply("ERR Wrong number of args calling command from script");
    }
    if (command.has(NO_SCRIPTS)) {
      throw new ErrorReply("ERR This command is not allowed from script");
    }
    if (readOnly && command.has(WRITES)) {
      throw new ErrorReply("ERR Write commands are not allowed from read-only scripts.");
    }
    // As in Redis, a script that has begun to write is not stopped halfway.
    if (first.memoryFull && command.has(GROWS) && !wrote && !script.allowsOom()) {
      throw ErrorReply.outOfMemory();
    }
    command.keys().declare(request, this);
    wrote |= command.has(WRITES);
    return command;
  }

  @Override
  public boolean mayCall(byte[][] arguments) {
    outer.budget.spend(CALL_COST);
    try {
      Request request = Request.of(Arrays.asList(arguments), Request.MAX_BYTES, outer.budget);
      return execution.denial(commands.resolve(request), request) == null;
    } catch (ErrorReply | ProtocolException unknown) {
      throw new ScriptAbort("ERR Invalid command passed to redis.acl_check_cmd()");
    }
  }

  @Override
  public int database() {
    return execution.database;
  }

  @Override
  public void key(Key key) {
    if (declared.mayWrite(key)) {
      return;
    } else if (execution.isFirstVersion) {
      byte[] name = StoredKeys.name(key);
      throw new ErrorReply(
          "ERR Script attempted to access the undeclared key '"
              + new String(name, 0, Math.min(name.length, 128), ISO_8859_1)
              + "': pass it in KEYS, give it the {tag} of a key in KEYS, or pass no keys at all");
    }
    stray(execution.declared.mayWrite(key));
  }

  private void stray(boolean isCovered) {
    strayed = true;
    if (!isCovered) {
      throw new NeedsAllKeys();
    }
  }

  @Override
  public void all() {
    if (declared.isAll()) {
      return;
    } else if (execution.isFirstVersion) {
      throw new ErrorReply(
          "ERR Script attempted to access undeclared keys: this command needs every key, so the"
              + " script must be given no keys at all");
    }
    stray(execution.declared.isAll());
  }
}
