package dev.curia.lua.library;

import static org.luaj.vm2.LuaValue.NIL;
import static org.luaj.vm2.LuaValue.NONE;

import dev.curia.lua.compiler.Source;
import dev.curia.lua.vm.Arguments;
import dev.curia.lua.vm.Builtin;
import dev.curia.lua.vm.CallFrame;
import dev.curia.lua.vm.Code;
import dev.curia.lua.vm.Coroutine;
import dev.curia.lua.vm.Failure;
import dev.curia.lua.vm.Interpreter;
import dev.curia.lua.vm.Numerals;
import dev.curia.lua.vm.Routine;
import dev.curia.lua.vm.ScriptBudget;
import dev.curia.lua.vm.Strings;
import dev.curia.lua.vm.Table;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import org.luaj.vm2.LuaNumber;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** Lua 5.1's global functions, less those that Redis removes. */
public final class BaseLibrary {
  static final int MAX_RESULTS = 8000;

  private static final int COMPILER_DEPTH = 100 * ScriptBudget.CALL_DEPTH;
  private static final int MAX_CHUNK_NAME = 43;

  private BaseLibrary() {}

  public static void define(Table globals, Interpreter interpreter) {
    Builtin next = new Builtin(interpreter, "next", in -> in.table(1).next(in.get(2)));
    Builtin step = new Builtin(interpreter, "ipairs", BaseLibrary::nextIndex);
    Map<String, LuaString> typeNames = new HashMap<>();
    globals.with("_G", globals).with("_VERSION", Strings.of("Lua 5.1")).with("next", next);
    globals.define("pairs", in -> LuaValue.varargsOf(next, in.table(1), NIL));
    globals.define("ipairs", in -> LuaValue.varargsOf(step, in.table(1), LuaValue.ZERO));
    globals.define("type", in -> typeNames.computeIfAbsent(in.any(1).typename(), Strings::of));
    globals.define("tostring", BaseLibrary::toText);
    globals.define("tonumber", BaseLibrary::toNumber);
    globals.define("select", BaseLibrary::select);
    globals.define("unpack", BaseLibrary::unpack);
    globals.define("rawget", in -> in.table(1).rawget(in.any(2)));
    globals.define("rawset", BaseLibrary::rawSet);
    globals.define(
        "rawequal", in -> LuaValue.valueOf(interpreter.operators.rawEqual(in.any(1), in.any(2))));
    globals.define("getmetatable", BaseLibrary::getMetatable);
    globals.define("setmetatable", BaseLibrary::setMetatable);
    globals.define("assert", BaseLibrary::check);
    globals.define("error", BaseLibrary::raise);
    globals.define("pcall", BaseLibrary::protectedCall);
    globals.define("xpcall", BaseLibrary::handledCall);
    globals.define("loadstring", in -> load(in, in.string(1), globals));
    globals.define("load", in -> load(in, readChunk(in), globals));
    globals.define("gcinfo", in -> LuaValue.valueOf((int) (in.budget.bytesInUse() >> 10)));
    globals.define("collectgarbage", BaseLibrary::collectGarbage);
  }

  /** What {@code tostring} gives for a value that is no string and has no metamethod. */
  public static String describe(LuaValue value, ScriptBudget budget) {
    return switch (value) {
      case LuaNumber _ -> Numerals.text(value.todouble(), budget);
      case Table table -> "table: 0x" + HexFormat.of().toHexDigits(table.id);
      case Routine routine -> "function: 0x" + HexFormat.of().toHexDigits(routine.id);
      case Coroutine coroutine -> "thread: 0x" + HexFormat.of().toHexDigits(coroutine.id);
      default -> value.isuserdata() ? "userdata: (nil)" : value.tojstring();
    };
  }

  private static Varargs nextIndex(Arguments in) {
    int index = in.integer(2) + 1;
    LuaValue value = in.table(1).rawget(index);
    return value.isnil() ? NONE : LuaValue.varargsOf(LuaValue.valueOf(index), value);
  }

  private static LuaValue toText(Arguments in) {
    LuaValue value = in.any(1);
    if (value instanceof LuaString) {
      return value;
    }
    LuaValue handler = in.interpreter.operators.metamethod(value, LuaValue.TOSTRING);
    return handler.isnil()
        ? in.budget.string(describe(value, in.budget))
        : in.interpreter.operators.function(handler).call(value);
  }

  private static LuaValue toNumber(Arguments in) {
    int base = in.integer(2, 10);
    if (base == 10) {
      return Numerals.toNumber(in.any(1), in.budget);
    }
    LuaString given = in.string(1);
    if (base < 2 || base > 36) {
      throw in.bad(2, "base out of range");
    }
    in.budget.spend(10L + given.m_length);
    String text = Strings.text(given).strip().toLowerCase(Locale.ROOT);
    int start = text.startsWith("-") || text.startsWith("+") ? 1 : 0;
    start += base == 16 && text.startsWith("0x", start) ? 2 : 0;
    double value = 0;
    long exact = 0;
    for (int i = start; i < text.length(); i++) {
      int digit = Character.digit(text.charAt(i), base);
      if (digit < 0) {
        return NIL;
      }
      value = value * base + digit;
      exact = exact * base + digit;
    }
    // As C's strtoul, which negates modulo 2^64 and stops at the largest value.
    exact = text.startsWith("-") ? -exact : exact;
    return start == text.length()
        ? NIL
        : LuaValue.valueOf(value >= 0x1p64 ? 0x1p64 : Numerals.unsigned(exact));
  }

  private static Varargs select(Arguments in) {
    if (in.get(1) instanceof LuaString text && text.m_length > 0 && text.luaByte(0) == '#') {
      return LuaValue.valueOf(in.count() - 1);
    }
    int index = in.integer(1);
    index = index < 0 ? in.count() + index : Math.min(index, in.count());
    if (index < 1) {
      throw in.bad(1, "index out of range");
    }
    return in.from(index + 1);
  }

  private static Varargs unpack(Arguments in) {
    Table table = in.table(1);
    int first = in.integer(2, 1);
    long count = (long) in.integer(3, table.rawlen()) - first + 1;
    if (count >= MAX_RESULTS) {
      throw in.error("too many results to unpack");
    }
    LuaValue[] values = new LuaValue[(int) Math.max(0, count)];
    in.budget.spend(values.length);
    Arrays.setAll(values, i -> table.rawget(first + i));
    return LuaValue.varargsOf(values);
  }

  private static LuaValue rawSet(Arguments in) {
    in.table(1).rawset(in.any(2), in.any(3));
    return in.get(1);
  }

  private static LuaValue getMetatable(Arguments in) {
    Table metatable = in.interpreter.operators.metatable(in.any(1));
    if (metatable == null) {
      return NIL;
    }
    LuaValue mask = metatable.rawget(LuaValue.METATABLE);
    return mask.isnil() ? metatable : mask;
  }

  private static LuaValue setMetatable(Arguments in) {
    Table table = in.table(1);
    if (in.count() < 2 || !(in.get(2).isnil() || in.get(2) instanceof Table)) {
      throw in.bad(2, "nil or table expected");
    }
    if (!in.interpreter.operators.metamethod(table, LuaValue.METATABLE).isnil()) {
      throw in.error("cannot change a protected metatable");
    }
    table.metatable(in.get(2).isnil() ? null : in.table(2));
    return table;
  }

  private static Varargs check(Arguments in) {
    if (!in.any(1).toboolean()) {
      throw in.error(in.get(2).isnil() ? "assertion failed!" : Strings.text(in.string(2)));
    }
    return in.from(1);
  }

  private static Varargs raise(Arguments in) {
    int level = in.integer(2, 1);
    if (!in.get(1).isstring() || level <= 0) {
      throw in.budget.raise(in.get(1));
    }
    CallFrame blamed = in.budget.frame;
    for (int i = 0; i < level && blamed != null; i++) {
      blamed = blamed.caller;
    }
    throw in.budget.error(blamed, Strings.text(in.string(1)));
  }

  /** Redis's pcall gives the text of an error table, for scripts from before errors were tables. */
  private static Varargs protectedCall(Arguments in) {
    Varargs outcome = attempt(in, in.any(1), in.from(2));
    if (!outcome.arg1().toboolean()
        && outcome.arg(2) instanceof Table error
        && error.rawget(ReplyWriter.ERR) instanceof LuaString text) {
      return LuaValue.varargsOf(LuaValue.FALSE, text);
    }
    return outcome;
  }

  private static Varargs handledCall(Arguments in) {
    LuaValue handler = in.any(2);
    Varargs outcome = attempt(in, in.get(1), NONE);
    if (outcome.arg1().toboolean()) {
      return outcome;
    }
    in.budget.frame.results = outcome;
    Varargs handled = attempt(in, handler, outcome.arg(2));
    return LuaValue.varargsOf(
        LuaValue.FALSE,
        handled.arg1().toboolean() ? handled.arg(2) : in.budget.string("error in error handling"));
  }

  /** Returns true and the results, or false and the error. */
  private static Varargs attempt(Arguments in, LuaValue function, Varargs arguments) {
    CallFrame frame = in.budget.frame;
    int depth = in.budget.depth();
    try {
      Routine callee = in.interpreter.callable(function);
      if (callee == null) {
        throw in.interpreter.operators.cannot("call", function, "");
      }
      Varargs results = LuaValue.varargsOf(LuaValue.TRUE, callee.invoke(arguments));
      return LuaValue.varargsOf(callee.flatten(results));
    } catch (Failure failure) {
      if (!failure.catchable) {
        throw failure;
      }
      in.budget.unwind(frame, depth);
      return LuaValue.varargsOf(LuaValue.FALSE, failure.value);
    }
  }

  private static LuaString readChunk(Arguments in) {
    Routine reader = in.function(1);
    ByteBuilder chunk = new ByteBuilder(in.budget);
    while (reader.call() instanceof LuaString piece && piece.m_length > 0) {
      chunk.add(piece);
    }
    return chunk.toLuaString();
  }

  /** Compiles text. Bytecode is never loaded, since nothing checks it. */
  private static Varargs load(Arguments in, LuaString text, Table globals) {
    ScriptBudget budget = in.budget;
    // Enough for a text that is refused, whose errors take a second pass to explain.
    budget.spend(10L * ScriptBudget.UNWIND_STEPS + 50L * text.m_length);
    budget.descend(COMPILER_DEPTH);
    budget.ascend(COMPILER_DEPTH);
    try {
      if (text.m_length > 0 && text.luaByte(0) == 0x1b) {
        throw new Source.Invalid("loading bytecode is not allowed");
      }
      Source source =
          new Source(Strings.bytes(text), chunkName(in.get(2).isnil() ? text : in.string(2)));
      budget.spend(2 * source.steps());
      // Compiled code takes less than a byte for each step that compiling it does.
      budget.allocateForGood(source.steps());
      Code plain = source.compile();
      return in.interpreter.instantiate(
          in.interpreter.isFirstVersion ? plain : source.withArgTables(plain), globals);
    } catch (Source.Invalid invalid) {
      budget.spend(100L * ScriptBudget.UNWIND_STEPS);
      return LuaValue.varargsOf(NIL, budget.string(invalid.reason()));
    }
  }

  private static String chunkName(LuaString given) {
    String start = Strings.text(given.substring(0, Math.min(given.m_length, MAX_CHUNK_NAME)));
    if (start.startsWith("=") || start.startsWith("@")) {
      return start.substring(1);
    }
    String line = start.lines().findFirst().orElse("");
    return "[string \"" + line + (line.length() < given.m_length ? "..." : "") + "\"]";
  }

  /** The JVM collects when it likes, so a script can only ask for the count. */
  private static LuaValue collectGarbage(Arguments in) {
    boolean count = in.get(1).raweq(Strings.of("count"));
    return LuaValue.valueOf(count ? in.budget.bytesInUse() / 1024.0 : 0);
  }
}
