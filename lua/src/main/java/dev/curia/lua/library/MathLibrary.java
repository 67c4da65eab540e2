package dev.curia.lua.library;

import static org.luaj.vm2.LuaValue.NONE;

import dev.curia.lua.vm.Arguments;
import dev.curia.lua.vm.Numerals;
import dev.curia.lua.vm.Operators;
import dev.curia.lua.vm.Table;
import java.util.function.DoubleUnaryOperator;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** Lua 5.1's {@code math}, on {@link StrictMath} so that every processor gives the same bits. */
public final class MathLibrary {

  /** The rate at which {@code os.clock} turns steps into seconds. */
  private static final double STEPS_PER_SECOND = 1e7;

  /** The generator is POSIX's lrand48, as in Redis, so that a given seed gives Redis's numbers. */
  private long state;

  public static void defineClock(Table os) {
    os.define("clock", in -> LuaValue.valueOf(in.budget.stepsUsed() / STEPS_PER_SECOND));
  }

  public void reset(long seed) {
    // Seeds may be close together, such as timestamps.
    long mixed = seed * 0x9E3779B97F4A7C15L;
    state = mixed ^ (mixed >>> 29);
  }

  public void define(Table math) {
    math.with("pi", LuaValue.valueOf(Math.PI))
        .with("huge", LuaValue.valueOf(Double.POSITIVE_INFINITY));
    math.define("abs", in -> LuaValue.valueOf(Math.abs(in.number(1))));
    math.define("ceil", in -> LuaValue.valueOf(Math.ceil(in.number(1))));
    math.define("floor", in -> LuaValue.valueOf(Math.floor(in.number(1))));
    math.define("min", in -> extreme(in, -1));
    math.define("max", in -> extreme(in, 1));
    math.define("fmod", MathLibrary::remainder);
    math.define("mod", MathLibrary::remainder);
    math.define("modf", MathLibrary::split);
    math.define("frexp", MathLibrary::normalize);
    math.define("ldexp", in -> LuaValue.valueOf(Math.scalb(in.number(1), in.integer(2))));
    math.define("random", this::random);
    math.define("randomseed", this::seed);
    unary(math, "deg", radians -> radians / (Math.PI / 180));
    unary(math, "rad", degrees -> degrees * (Math.PI / 180));
    unary(math, "sqrt", StrictMath::sqrt);
    unary(math, "exp", StrictMath::exp);
    unary(math, "log", StrictMath::log);
    unary(math, "log10", StrictMath::log10);
    unary(math, "sin", StrictMath::sin);
    unary(math, "cos", StrictMath::cos);
    unary(math, "tan", StrictMath::tan);
    unary(math, "asin", StrictMath::asin);
    unary(math, "acos", StrictMath::acos);
    unary(math, "atan", StrictMath::atan);
    unary(math, "sinh", StrictMath::sinh);
    unary(math, "cosh", StrictMath::cosh);
    unary(math, "tanh", StrictMath::tanh);
    math.define("atan2", in -> slow(in, StrictMath.atan2(in.number(1), in.number(2))));
    math.define("pow", in -> slow(in, Operators.power(in.number(1), in.number(2))));
  }

  private static void unary(Table math, String name, DoubleUnaryOperator function) {
    math.define(name, in -> slow(in, function.applyAsDouble(in.number(1))));
  }

  private static LuaValue slow(Arguments in, double result) {
    in.budget.spend(Operators.TRANSCENDENTAL_STEPS);
    return LuaValue.valueOf(result);
  }

  private static LuaValue remainder(Arguments in) {
    double dividend = in.number(1);
    double divisor = in.number(2);
    in.budget.spend(10L + Math.max(0, Math.getExponent(dividend) - Math.getExponent(divisor)) / 4);
    return LuaValue.valueOf(dividend % divisor);
  }

  private static LuaValue extreme(Arguments in, int sign) {
    double best = in.number(1);
    for (int i = 2; i <= in.count(); i++) {
      double candidate = in.number(i);
      best = sign * candidate > sign * best ? candidate : best;
    }
    return LuaValue.valueOf(best);
  }

  private static Varargs split(Arguments in) {
    double value = in.number(1);
    double whole = value < 0 ? Math.ceil(value) : Math.floor(value);
    return LuaValue.varargsOf(
        LuaValue.valueOf(whole), LuaValue.valueOf(Double.isInfinite(value) ? 0 : value - whole));
  }

  private static Varargs normalize(Arguments in) {
    double value = in.number(1);
    int boost = Math.abs(value) < Double.MIN_NORMAL ? 64 : 0;
    int exponent =
        value == 0 || !Double.isFinite(value)
            ? 0
            : Math.getExponent(Math.scalb(value, boost)) + 1 - boost;
    return LuaValue.varargsOf(
        LuaValue.valueOf(Math.scalb(value, -exponent)), LuaValue.valueOf(exponent));
  }

  private Varargs seed(Arguments in) {
    state = (Numerals.truncate(in.number(1)) << 16) | 0x330E;
    return NONE;
  }

  private LuaValue random(Arguments in) {
    state = (state * 0x5DEECE66DL + 0xB) & ((1L << 48) - 1);
    double fraction = (double) ((state >>> 17) % Integer.MAX_VALUE) / Integer.MAX_VALUE;
    if (in.count() == 0) {
      return LuaValue.valueOf(fraction);
    } else if (in.count() > 2) {
      throw in.error("wrong number of arguments");
    }
    double low = in.count() == 1 ? 1 : in.integer(1);
    double high = in.integer(in.count());
    if (low > high) {
      throw in.bad(in.count(), "interval is empty");
    }
    return LuaValue.valueOf(Math.floor(fraction * (high - low + 1)) + low);
  }
}
