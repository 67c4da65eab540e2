package dev.curia.lua;

import static org.luaj.vm2.LuaValue.NIL;

import dev.curia.lua.host.Account;
import dev.curia.lua.host.CommandRunner;
import dev.curia.lua.library.BaseLibrary;
import dev.curia.lua.library.BitLibrary;
import dev.curia.lua.library.CoroutineLibrary;
import dev.curia.lua.library.JsonLibrary;
import dev.curia.lua.library.MathLibrary;
import dev.curia.lua.library.MessagePackLibrary;
import dev.curia.lua.library.RedisLibrary;
import dev.curia.lua.library.ReplyWriter;
import dev.curia.lua.library.StringLibrary;
import dev.curia.lua.library.StructLibrary;
import dev.curia.lua.library.TableLibrary;
import dev.curia.lua.vm.Arguments;
import dev.curia.lua.vm.Failure;
import dev.curia.lua.vm.HeapMeter;
import dev.curia.lua.vm.HostFailure;
import dev.curia.lua.vm.Interpreter;
import dev.curia.lua.vm.ScriptBudget;
import dev.curia.lua.vm.Strings;
import dev.curia.lua.vm.Table;
import java.util.function.Consumer;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;
import org.slf4j.LoggerFactory;

/**
 * The globals that scripts see. They are built once and are read-only; whatever a run may set, such
 * as the random seed, starts afresh with the next.
 */
final class Sandbox {
  private static final LuaString KEYS = Strings.of("KEYS");
  private static final LuaString ARGV = Strings.of("ARGV");

  private final Interpreter interpreter;
  private final ScriptBudget budget;
  private final Table globals;
  private final MathLibrary math = new MathLibrary();
  private final JsonLibrary json = new JsonLibrary();
  private final RedisLibrary redis;

  Sandbox(boolean isFirstVersion) {
    interpreter = new Interpreter(isFirstVersion);
    budget = interpreter.budget;
    globals = new Table(interpreter);
    redis = new RedisLibrary(isFirstVersion);
    BaseLibrary.define(globals, interpreter);
    Table string = library("string", StringLibrary::define);
    interpreter.operators.stringMetatable(new Table(interpreter).with("__index", string).freeze());
    library("table", TableLibrary::define);
    library("math", math::define);
    library("os", MathLibrary::defineClock);
    library("bit", BitLibrary::define);
    library("struct", StructLibrary::define);
    library("cjson", json::define);
    library("cmsgpack", MessagePackLibrary::define);
    globals.with("server", library("redis", redis::define));
    if (!isFirstVersion) {
      library("coroutine", CoroutineLibrary::define);
    }
    globals.rawset(KEYS, LuaValue.FALSE);
    globals.rawset(ARGV, LuaValue.FALSE);
    Table guard = new Table(interpreter);
    guard.define("__index", Sandbox::refuseGlobal);
    globals.metatable(guard.freeze());
    globals.freeze();
  }

  byte[] run(
      Script script,
      byte[][] keys,
      byte[][] args,
      long seed,
      int resp,
      CommandRunner commands,
      Account shared) {
    budget.start(totalBytes(keys) + totalBytes(args), shared);
    math.reset(seed);
    json.reset();
    redis.reset(commands);
    try {
      return attempt(script, keys, args, resp);
    } catch (HostFailure failure) {
      throw failure.thrown;
    } catch (RuntimeException fault) {
      // Its message may depend on the JVM's compiler, so it goes only to the log.
      LoggerFactory.getLogger(Sandbox.class).error("Script {} hit a fault", script.sha(), fault);
      return ReplyWriter.error("ERR Script hit a fault in the Lua engine");
    } finally {
      budget.start(0, Account.UNLIMITED);
      globals.replace(KEYS, LuaValue.FALSE);
      globals.replace(ARGV, LuaValue.FALSE);
    }
  }

  private byte[] attempt(Script script, byte[][] keys, byte[][] args, int resp) {
    try {
      LuaValue[] roots = {list(keys), list(args), NIL};
      budget.frame.registers = roots;
      budget.frame.allocatedBytes = 0;
      globals.replace(KEYS, roots[0]);
      globals.replace(ARGV, roots[1]);
      roots[2] = interpreter.instantiate(script.code(interpreter.isFirstVersion), globals).call();
      byte[] reply = new ReplyWriter(budget, resp, redis.resp()).write(roots[2]);
      budget.finish();
      return reply;
    } catch (Failure failure) {
      budget.finish();
      return errorReply(script, failure);
    }
  }

  private byte[] errorReply(Script script, Failure failure) {
    // The budget may be spent, and reading the error takes a little.
    budget.start(0, Account.UNLIMITED);
    String message;
    if (!failure.catchable) {
      message = Strings.text((LuaString) failure.value);
    } else if (failure.value instanceof Table table) {
      message =
          table.rawget(ReplyWriter.ERR) instanceof LuaString error
              ? Strings.text(error)
              : "ERR unknown error";
    } else {
      message =
          "ERR "
              + (failure.value instanceof LuaString text
                  ? Strings.text(text)
                  : BaseLibrary.describe(failure.value, budget));
    }
    String position = failure.position.isEmpty() ? "" : ", on @" + failure.position;
    return ReplyWriter.error(message + " script: " + script.sha() + position + ".");
  }

  private Table library(String name, Consumer<Table> definition) {
    Table library = new Table(interpreter);
    definition.accept(library);
    globals.with(name, library.freeze());
    return library;
  }

  private Table list(byte[][] items) {
    Table list = new Table(interpreter);
    list.presize(items.length);
    for (int i = 0; i < items.length; i++) {
      list.rawset(i + 1, LuaString.valueUsing(items[i]));
    }
    return list;
  }

  private static long totalBytes(byte[][] items) {
    long total = 0;
    for (byte[] item : items) {
      total += item.length + ScriptBudget.OBJECT_BYTES + HeapMeter.SLOT_BYTES;
    }
    return total;
  }

  private static Varargs refuseGlobal(Arguments arguments) {
    throw arguments.error(
        "Script attempted to access nonexistent global variable '"
            + Strings.text(arguments.string(2))
            + "'");
  }
}
