package dev.curia.lua.library;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.luaj.vm2.LuaValue.NONE;

import dev.curia.base.Decimals;
import dev.curia.base.Text;
import dev.curia.lua.host.CommandRunner;
import dev.curia.lua.host.ScriptAbort;
import dev.curia.lua.vm.Arguments;
import dev.curia.lua.vm.HostFailure;
import dev.curia.lua.vm.Numerals;
import dev.curia.lua.vm.ScriptBudget;
import dev.curia.lua.vm.Strings;
import dev.curia.lua.vm.Table;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The {@code redis} table: commands, and the helpers around them. */
public final class RedisLibrary {
  private static final int STEPS_PER_COMMAND = 100;
  private static final int STEPS_PER_ARGUMENT = 20;
  private static final int STEPS_PER_LOG_LINE = 10_000;
  private static final int MAX_LOG_BYTES = 1024;
  private static final int LOG_NOTICE = 2;
  private static final int LOG_WARNING = 3;
  private static final int REPL_ALL = 3;

  private @Nullable CommandRunner commands;

  private int resp;
  private final boolean isFirstVersion;

  public RedisLibrary(boolean isFirstVersion) {
    this.isFirstVersion = isFirstVersion;
  }

  public void reset(CommandRunner target) {
    commands = target;

    resp = 2;
  }

  /** The protocol version that the script chose. */
  public int resp() {
    return resp;
  }

  public void define(Table redis) {
    redis.define("call", in -> call(in, true));
    redis.define("pcall", in -> call(in, false));
    redis.define("error_reply", RedisLibrary::errorReply);
    redis.define("status_reply", RedisLibrary::statusReply);
    redis.define("sha1hex", RedisLibrary::sha);
    redis.define("log", RedisLibrary::log);
    redis.define("setresp", this::setResp);
    redis.define("set_repl", RedisLibrary::setReplication);
    redis.define("replicate_commands", in -> LuaValue.TRUE);
    redis.define("breakpoint", in -> LuaValue.FALSE);
    redis.define("debug", in -> NONE);
    enumerate(redis, "LOG_DEBUG", "LOG_VERBOSE", "LOG_NOTICE", "LOG_WARNING");
    enumerate(redis, "REPL_NONE", "REPL_AOF", "REPL_REPLICA", "REPL_ALL");
    redis.with("REPL_SLAVE", LuaValue.valueOf(2));
    redis
        .with("REDIS_VERSION", Strings.of("7.2.4"))
        .with("REDIS_VERSION_NUM", LuaValue.valueOf(0x070204));
    if (!isFirstVersion) {
      redis.define("acl_check_cmd", this::mayCall);
    }
  }

  private static void enumerate(Table redis, String... names) {
    for (int i = 0; i < names.length; i++) {
      redis.with(names[i], LuaValue.valueOf(i));
    }
  }

  private LuaValue call(Arguments in, boolean raise) {
    byte[][] command = command(in);
    if (command.length == 0) {
      return failCall(in, raise);
    }
    byte[] reply = onHost(in.budget, host -> host.call(command, resp));
    LuaValue result = new ReplyReader(in.interpreter, reply).read();
    if (raise && reply[0] == '-') {
      throw in.budget.raise(result);
    }
    return result;
  }

  private LuaValue mayCall(Arguments in) {
    byte[][] command = command(in);
    if (command.length == 0) {
      return failCall(in, true);
    }
    boolean isAllowed = onHost(in.budget, host -> host.mayCall(command));
    return LuaValue.valueOf(isAllowed);
  }

  private static LuaValue failCall(Arguments in, boolean raise) {
    return fail(
        in,
        in.count() == 0
            ? "ERR Please specify at least one argument for this call"
            : "ERR Command arguments must be strings or integers",
        raise);
  }

  /** The arguments as bytes, or none if one cannot be. */
  private static byte[][] command(Arguments in) {
    in.budget.spend(
        in.count() == 0 ? 0 : STEPS_PER_COMMAND + (long) STEPS_PER_ARGUMENT * in.count());
    byte[][] command = new byte[in.count()][];
    for (int i = 0; i < command.length; i++) {
      LuaValue argument = in.get(i + 1);
      if (!argument.isstring()) {
        return new byte[0][];
      }
      command[i] =
          argument instanceof LuaString text
              ? Strings.bytes(text)
              : digits(argument.todouble(), in.budget).getBytes(ISO_8859_1);
      // The command may store its arguments, and then they outlive any reference from the script.
      in.budget.allocateForGood(command[i].length);
    }
    return command;
  }

  private <T> T onHost(ScriptBudget budget, Function<CommandRunner, T> call) {
    try {
      return call.apply(Objects.requireNonNull(commands));
    } catch (ScriptAbort abort) {
      throw budget.abort(String.valueOf(abort.getMessage()));
    } catch (RuntimeException failure) {
      throw new HostFailure(failure);
    }
  }

  /** A number with every digit that it needs, unlike {@code tostring}. */
  static String digits(double value, ScriptBudget budget) {
    if (value != Math.rint(value) || Math.abs(value) >= 0x1p62) {
      Numerals.chargeDigits(value, 100, budget);
    }
    return Double.isNaN(value) ? "nan" : Decimals.format(value);
  }

  private static LuaValue fail(Arguments in, String message, boolean raise) {
    Table error = error(in, message);
    if (raise) {
      throw in.budget.raise(error);
    }
    return error;
  }

  private static Table error(Arguments in, String message) {
    Table error = new Table(in.interpreter);
    error.rawset(ReplyWriter.ERR, in.budget.string(message));
    return error;
  }

  private static LuaValue errorReply(Arguments in) {
    if (in.count() != 1 || !(in.get(1) instanceof LuaString given)) {
      return error(in, "ERR wrong number or type of arguments");
    }
    in.budget.scan(given.m_length);
    String text = Strings.text(given);
    String message = text.startsWith("-") ? text.substring(1) : text;
    return error(in, message.contains(" ") ? message : "ERR " + message);
  }

  private static LuaValue statusReply(Arguments in) {
    if (in.count() != 1 || !(in.get(1) instanceof LuaString)) {
      return error(in, "ERR wrong number or type of arguments");
    }
    return new Table(in.interpreter).with("ok", in.get(1));
  }

  private static LuaValue sha(Arguments in) {
    if (in.count() != 1) {
      return fail(in, "ERR wrong number of arguments", true);
    }
    byte[] text = in.get(1).isstring() ? in.bytes(1) : new byte[0];
    in.budget.spend(100L + text.length / 2);
    return in.budget.string(shaOf(text));
  }

  /** The SHA-1 in lower-case hexadecimal. */
  public static String shaOf(byte[] text) {
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(text));
    } catch (NoSuchAlgorithmException impossible) {
      throw new AssertionError("every JDK has SHA-1", impossible);
    }
  }

  private Varargs setResp(Arguments in) {
    if (in.count() != 1) {
      return fail(in, "ERR redis.setresp() requires one argument.", true);
    }
    int version = Numerals.toNumber(in.get(1), in.budget).toint();
    if (version != 2 && version != 3) {
      return fail(in, "ERR RESP version must be 2 or 3.", true);
    }
    resp = version;
    return NONE;
  }

  /** Every replica runs the whole script, so no write can be kept from any. */
  private static Varargs setReplication(Arguments in) {
    if (in.count() != 1) {
      return fail(in, "ERR redis.set_repl() requires one argument.", true);
    } else if ((in.integer(1) & ~REPL_ALL) != 0) {
      return fail(
          in,
          "ERR Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.",
          true);
    }
    return NONE;
  }

  private static Varargs log(Arguments in) {
    if (in.count() < 2) {
      return fail(in, "ERR redis.log() requires two arguments or more.", true);
    }
    LuaValue level = Numerals.toNumber(in.get(1), in.budget);
    if (level.isnil()) {
      return fail(in, "ERR First argument must be a number (log level).", true);
    } else if (level.toint() < 0 || level.toint() > LOG_WARNING) {
      return fail(in, "ERR Invalid log level.", true);
    }
    // Debugging lines are normally dropped, so they cost less, whether or not they are.
    in.budget.spend(level.toint() < LOG_NOTICE ? STEPS_PER_LOG_LINE / 10 : STEPS_PER_LOG_LINE);
    ByteBuilder line = new ByteBuilder(in.budget);
    for (int i = 2; i <= in.count(); i++) {
      byte[] word = in.get(i).isstring() ? in.bytes(i) : new byte[0];
      int room = MAX_LOG_BYTES - line.size();
      if (room > 0) {
        line.add(' ').add(word, 0, Math.min(room, word.length));
      }
    }
    String text = Text.printable(new String(line.toBytes(), UTF_8));
    Logger logger = LoggerFactory.getLogger("curia.script");
    switch (level.toint()) {
      case LOG_WARNING -> logger.warn("Script says:{}", text);
      case LOG_NOTICE -> logger.info("Script says:{}", text);
      default -> logger.debug("Script says:{}", text);
    }
    return NONE;
  }
}
