package dev.curia.lua.vm;

import org.luaj.vm2.LuaFunction;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** A function as scripts see it. Every way to call one leads to {@link #run}. */
public abstract class Routine extends LuaFunction {
  /** The most arguments or results of one call. */
  private static final int MAX_VALUES = 16_384;

  final ScriptBudget budget;
  public final int id;

  Routine(ScriptBudget budget) {
    this.budget = budget;
    id = budget.newId();
  }

  /** Returns the results, or a tail call that is still to be made. */
  abstract Varargs run(LuaValue[] arguments);

  abstract void count(HeapMeter census);

  /** LuaJ links lists of values, and walks the links by recursion. An array has none. */
  public final LuaValue[] flatten(Varargs values) {
    int count = values.narg();
    if (count > MAX_VALUES) {
      throw budget.abort("ERR Script exceeded the limit of " + MAX_VALUES + " values in a call");
    }
    if (count > 8) {
      budget.allocate((long) HeapMeter.SLOT_BYTES * count);
    }
    LuaValue[] array = new LuaValue[count];
    for (int i = 0; i < count; i++) {
      array[i] = values.arg(i + 1);
    }
    return array;
  }

  @Override
  public final Varargs onInvoke(Varargs arguments) {
    return run(flatten(arguments));
  }

  @Override
  public final Varargs invoke(Varargs arguments) {
    return run(flatten(arguments)).eval();
  }

  @Override
  public final LuaValue call() {
    return run(CallFrame.EMPTY).arg1();
  }

  @Override
  public final LuaValue call(LuaValue first) {
    return run(new LuaValue[] {first}).arg1();
  }

  @Override
  public final LuaValue call(LuaValue first, LuaValue second) {
    return run(new LuaValue[] {first, second}).arg1();
  }

  @Override
  public final LuaValue call(LuaValue first, LuaValue second, LuaValue third) {
    return run(new LuaValue[] {first, second, third}).arg1();
  }
}
