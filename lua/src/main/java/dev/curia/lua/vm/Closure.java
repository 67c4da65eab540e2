package dev.curia.lua.vm;

import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** A function written in Lua. */
public final class Closure extends Routine {
  public final Code code;
  final Upvalue[] upvalues;
  private final Interpreter interpreter;

  Closure(Interpreter interpreter, Code code, Upvalue[] upvalues) {
    super(interpreter.budget);
    this.interpreter = interpreter;
    this.code = code;
    this.upvalues = upvalues;
    budget.allocate(bytes());

    budget.spend(4 + (long) upvalues.length * (1 + budget.frame.registers.length / 4));
  }

  @Override
  Varargs run(LuaValue[] arguments) {
    budget.spend(6 + code.compiled.maxstacksize / 4);
    return leave(new Dispatch(interpreter, this, budget.enter(this, arguments)).run(0));
  }

  Varargs leave(Varargs results) {
    budget.leave();
    return results.isTailcall() || results.narg() <= 2 ? results : varargsOf(flatten(results));
  }

  @Override
  void count(HeapMeter census) {
    census.add(bytes());
    for (Upvalue upvalue : upvalues) {
      census.visit(upvalue.get());
    }
  }

  private long bytes() {
    return ScriptBudget.OBJECT_BYTES * (2L + upvalues.length);
  }
}
