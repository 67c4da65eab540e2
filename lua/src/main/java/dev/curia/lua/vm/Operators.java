package dev.curia.lua.vm;

import static org.luaj.vm2.LuaValue.NIL;

import org.jspecify.annotations.Nullable;
import org.luaj.vm2.Lua;
import org.luaj.vm2.LuaNumber;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;

/** Lua 5.1's operators on anything but two numbers, with their metamethods. */
public final class Operators {
  public static final int TRANSCENDENTAL_STEPS = 30;

  private static final int MAX_HANDLER_CHAIN = 100;

  private final ScriptBudget budget;
  private @Nullable Table stringMetatable;

  Operators(ScriptBudget budget) {
    this.budget = budget;
  }

  public void stringMetatable(Table metatable) {
    stringMetatable = metatable;
  }

  public @Nullable Table metatable(LuaValue value) {
    if (value instanceof Table table) {
      return table.metatable();
    }
    return value instanceof LuaString ? stringMetatable : null;
  }

  public LuaValue metamethod(LuaValue value, LuaString event) {
    Table metatable = metatable(value);
    return metatable == null ? NIL : metatable.rawget(event);
  }

  LuaValue index(LuaValue start, LuaValue key) {
    LuaValue target = start;
    for (int i = 0; i < MAX_HANDLER_CHAIN; i++) {
      LuaValue value = target instanceof Table ? target.rawget(key) : NIL;
      LuaValue handler = value.isnil() ? metamethod(target, LuaValue.INDEX) : NIL;
      if (handler instanceof Routine) {
        return handler.call(target, key);
      } else if (handler.isnil() && target instanceof Table) {
        return value;
      } else if (handler.isnil()) {
        throw cannot("index", target, "");
      }
      target = handler;
    }
    throw budget.error("loop in gettable");
  }

  void assign(Table start, LuaValue key, LuaValue value) {
    Table target = start;
    for (int i = 0; i < MAX_HANDLER_CHAIN; i++) {
      target.checkWritable();
      LuaValue handler = target.rawget(key).isnil() ? metamethod(target, LuaValue.NEWINDEX) : NIL;
      if (handler.isnil()) {
        target.rawset(key, value);
        return;
      } else if (handler instanceof Routine) {
        handler.call(target, key, value);
        return;
      } else if (handler instanceof Table next) {
        target = next;
      } else {
        throw cannot("index", handler, "");
      }
    }
    throw budget.error("loop in settable");
  }

  /** Returns null if the operands do not allow it. */
  @Nullable LuaValue arithmetic(int opcode, LuaValue left, LuaValue right) {
    LuaValue first = Numerals.toNumber(left, budget);
    LuaValue second = Numerals.toNumber(right, budget);
    if (first.isnil() || second.isnil()) {
      return overloaded(event(opcode), left, right);
    }
    budget.spend(opcode == Lua.OP_POW ? TRANSCENDENTAL_STEPS : 1);
    return onNumbers(opcode, first, second);
  }

  /** LuaJ's own division takes NaN / 0 for an infinity, and its powers are rough. */
  static LuaValue onNumbers(int opcode, LuaValue first, LuaValue second) {
    return switch (opcode) {
      case Lua.OP_ADD -> first.add(second);
      case Lua.OP_SUB -> first.sub(second);
      case Lua.OP_MUL -> first.mul(second);
      case Lua.OP_DIV -> LuaValue.valueOf(first.todouble() / second.todouble());
      case Lua.OP_MOD -> first.mod(second);
      case Lua.OP_POW -> LuaValue.valueOf(power(first.todouble(), second.todouble()));
      default -> first.neg();
    };
  }

  public static double power(double base, double exponent) {
    // Java gives NaN for these two, and C gives 1.
    boolean one = base == 1 || (base == -1 && Double.isInfinite(exponent));
    return one ? 1 : StrictMath.pow(base, exponent);
  }

  private static LuaString event(int opcode) {
    return switch (opcode) {
      case Lua.OP_ADD -> LuaValue.ADD;
      case Lua.OP_SUB -> LuaValue.SUB;
      case Lua.OP_MUL -> LuaValue.MUL;
      case Lua.OP_DIV -> LuaValue.DIV;
      case Lua.OP_MOD -> LuaValue.MOD;
      case Lua.OP_POW -> LuaValue.POW;
      default -> LuaValue.UNM;
    };
  }

  /** Calls either operand's metamethod, or returns null if neither has one. */
  @Nullable LuaValue overloaded(LuaString event, LuaValue left, LuaValue right) {
    LuaValue handler = metamethod(left, event);
    if (handler.isnil()) {
      handler = metamethod(right, event);
    }
    return handler.isnil() ? null : function(handler).call(left, right);
  }

  /** Joins strings and numbers, which it may replace by strings. Both ends are included. */
  LuaString join(LuaValue[] parts, int first, int last) {
    long length = 0;
    for (int i = first; i <= last; i++) {
      parts[i] = Numerals.toString(parts[i], budget);
      length += parts[i].rawlen();
    }
    budget.spend(8);
    budget.allocate(ScriptBudget.OBJECT_BYTES + length);
    byte[] joined = new byte[(int) length];
    int size = 0;
    for (int i = first; i <= last; i++) {
      LuaString part = (LuaString) parts[i];
      part.copyInto(0, joined, size, part.m_length);
      size += part.m_length;
    }
    return LuaString.valueUsing(joined);
  }

  public boolean rawEqual(LuaValue left, LuaValue right) {
    if (left instanceof LuaString first && right instanceof LuaString second) {
      return first.m_length == second.m_length
          && first.hashCode() == second.hashCode()
          && compare(first, second) == 0;
    }
    return left.raweq(right);
  }

  boolean equal(LuaValue left, LuaValue right) {
    if (rawEqual(left, right)) {
      return true;
    }
    LuaValue handler = sharedHandler(LuaValue.EQ, left, right);
    return !handler.isnil() && function(handler).call(left, right).toboolean();
  }

  public boolean less(LuaValue left, LuaValue right) {
    if (left instanceof LuaNumber && right instanceof LuaNumber) {
      return left.todouble() < right.todouble();
    } else if (left instanceof LuaString first && right instanceof LuaString second) {
      return compare(first, second) < 0;
    }
    LuaValue handler = sharedHandler(LuaValue.LT, left, right);
    if (handler.isnil()) {
      throw incomparable(left, right);
    }
    return function(handler).call(left, right).toboolean();
  }

  boolean lessOrEqual(LuaValue left, LuaValue right) {
    if (left instanceof LuaString first && right instanceof LuaString second) {
      return compare(first, second) <= 0;
    }
    LuaValue handler = sharedHandler(LuaValue.LE, left, right);
    if (!handler.isnil()) {
      return function(handler).call(left, right).toboolean();
    } else if (sharedHandler(LuaValue.LT, left, right).isnil()) {
      throw incomparable(left, right);
    }
    return !less(/* left= */ right, /* right= */ left);
  }

  public Failure cannot(String action, LuaValue value, String origin) {
    String kind = "a " + value.typename() + " value";
    return budget.error(
        "attempt to " + action + " " + (origin.isEmpty() ? kind : origin + " (" + kind + ")"));
  }

  public Routine function(LuaValue value) {
    if (value instanceof Routine routine) {
      return routine;
    }
    throw cannot("call", value, "");
  }

  private int compare(LuaString left, LuaString right) {
    budget.copy(Math.min(left.m_length, right.m_length));
    return Strings.compare(left, right);
  }

  /** Comparisons use a metamethod only if both tables have the same one. */
  private LuaValue sharedHandler(LuaString event, LuaValue left, LuaValue right) {
    if (!(left instanceof Table && right instanceof Table)) {
      return NIL;
    }
    LuaValue handler = metamethod(left, event);
    return rawEqual(handler, metamethod(right, event)) ? handler : NIL;
  }

  private Failure incomparable(LuaValue left, LuaValue right) {
    return budget.error(
        left.type() == right.type()
            ? "attempt to compare two " + left.typename() + " values"
            : "attempt to compare " + left.typename() + " with " + right.typename());
  }
}
