package dev.curia.lua.vm;

import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** A library function. */
public final class Builtin extends Routine {
  /** What the function does. */
  public interface Body {
    Varargs apply(Arguments arguments);
  }

  private final Interpreter interpreter;
  private final String label;
  private final Body body;
  private final LuaValue[] captured;

  /** {@code captured} is whatever of a script's data the body keeps alive. */
  public Builtin(Interpreter interpreter, String label, Body body, LuaValue... captured) {
    super(interpreter.budget);
    this.interpreter = interpreter;
    this.label = label;
    this.body = body;
    this.captured = captured;
  }

  @Override
  Varargs run(LuaValue[] arguments) {
    budget.spend(5);
    budget.enter(null, arguments);
    Varargs results = body.apply(new Arguments(interpreter, label, arguments));
    budget.leave();
    return results;
  }

  @Override
  void count(HeapMeter census) {
    census.add(4 * ScriptBudget.OBJECT_BYTES);
    census.visitAll(captured);
  }
}
