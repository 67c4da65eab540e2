package dev.curia.lua.vm;

import static org.luaj.vm2.LuaValue.NIL;
import static org.luaj.vm2.LuaValue.NONE;

import java.util.Arrays;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** The arguments of a library function, numbered from 1, with Lua 5.1's checks and messages. */
public final class Arguments {
  public final Interpreter interpreter;
  public final ScriptBudget budget;
  private final String function;
  private final LuaValue[] values;

  Arguments(Interpreter interpreter, String function, LuaValue[] values) {
    this.interpreter = interpreter;
    this.budget = interpreter.budget;
    this.function = function;
    this.values = values;
  }

  public int count() {
    return values.length;
  }

  /** The argument, or nil if there are fewer. */
  public LuaValue get(int index) {
    return index <= values.length ? values[index - 1] : NIL;
  }

  public Varargs from(int index) {
    return index > values.length
        ? NONE
        : LuaValue.varargsOf(Arrays.copyOfRange(values, index - 1, values.length));
  }

  public LuaValue any(int index) {
    if (index > values.length) {
      throw bad(index, "value expected");
    }
    return values[index - 1];
  }

  public Table table(int index) {
    if (get(index) instanceof Table table) {
      return table;
    }
    throw expected(index, "table");
  }

  public Routine function(int index) {
    if (get(index) instanceof Routine routine) {
      return routine;
    }
    throw expected(index, "function");
  }

  public LuaString string(int index) {
    if (!get(index).isstring()) {
      throw expected(index, "string");
    }
    return Numerals.toString(get(index), budget);
  }

  public byte[] bytes(int index) {
    return Strings.bytes(string(index));
  }

  public double number(int index) {
    LuaValue number = Numerals.toNumber(get(index), budget);
    if (number.isnil()) {
      throw expected(index, "number");
    }
    return number.todouble();
  }

  /** Drops any fraction, and stops at the ends of the range. */
  public int integer(int index) {
    return (int) number(index);
  }

  public int integer(int index, int fallback) {
    return get(index).isnil() ? fallback : integer(index);
  }

  Failure expected(int index, String type) {
    return bad(
        index, type + " expected, got " + (index > count() ? "no value" : get(index).typename()));
  }

  public Failure bad(int index, String reason) {
    CallFrame caller = budget.frame.caller;
    String origin = caller == null ? "" : interpreter.calleeOrigin(caller);
    String name = origin.isEmpty() ? "'?'" : origin.substring(origin.indexOf('\''));
    if (origin.startsWith("method") && index == 1) {
      return error("calling '" + function + "' on bad self (" + reason + ")");
    }
    int shown = origin.startsWith("method") ? index - 1 : index;
    return error("bad argument #" + shown + " to " + name + " (" + reason + ")");
  }

  /** An error that names the caller's line. */
  public Failure error(String message) {
    return budget.error(budget.frame.caller, message);
  }
}
