package dev.curia.redis.lua;

import static org.luaj.vm2.LuaValue.NIL;
import static org.luaj.vm2.LuaValue.NONE;

import java.util.Arrays;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** The arguments of a library function, numbered from 1, with Lua 5.1's checks and messages. */
final class Arguments {
  final Interpreter interpreter;
  final ScriptBudget budget;
  private final String function;
  private final LuaValue[] values;

  Arguments(Interpreter interpreter, String function, LuaValue[] values) {
    this.interpreter = interpreter;
    this.budget = interpreter.budget;
    this.function = function;
    this.values = values;
  }

  int count() {
    return values.length;
  }

  /** The argument, or nil if there are fewer. */
  LuaValue get(int index) {
    return index <= values.length ? values[index - 1] : NIL;
  }

  Varargs from(int index) {
    return index > values.length
        ? NONE
        : LuaValue.varargsOf(Arrays.copyOfRange(values, index - 1, values.length));
  }

  LuaValue any(int index) {
    if (index > values.length) {
      throw bad(index, "value expected");
    }
    return values[index - 1];
  }

  Table table(int index) {
    if (get(index) instanceof Table table) {
      return table;
    }
    throw expected(index, "table");
  }

  Routine function(int index) {
    if (get(index) instanceof Routine routine) {
      return routine;
    }
    throw expected(index, "function");
  }

  LuaString string(int index) {
    if (!get(index).isstring()) {
      throw expected(index, "string");
    }
    return Numerals.toString(get(index), budget);
  }

  byte[] bytes(int index) {
    return Strings.bytes(string(index));
  }

  double number(int index) {
    LuaValue number = Numerals.toNumber(get(index), budget);
    if (number.isnil()) {
      throw expected(index, "number");
    }
    return number.todouble();
  }

  /** Drops any fraction, and stops at the ends of the range. */
  int integer(int index) {
    return (int) number(index);
  }

  int integer(int index, int fallback) {
    return get(index).isnil() ? fallback : integer(index);
  }

  Failure expected(int index, String type) {
    return bad(
        index, type + " expected, got " + (index > count() ? "no value" : get(index).typename()));
  }

  Failure bad(int index, String reason) {
    Frame caller = budget.frame.caller;
    String origin = caller == null ? "" : interpreter.calleeOrigin(caller);
    String name = origin.isEmpty() ? "'?'" : origin.substring(origin.indexOf('\''));
    if (origin.startsWith("method") && index == 1) {
      return error("calling '" + function + "' on bad self (" + reason + ")");
    }
    int shown = origin.startsWith("method") ? index - 1 : index;
    return error("bad argument #" + shown + " to " + name + " (" + reason + ")");
  }

  /** An error that names the caller's line. */
  Failure error(String message) {
    return budget.error(budget.frame.caller, message);
  }
}
