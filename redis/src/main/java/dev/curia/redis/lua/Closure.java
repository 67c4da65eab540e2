package dev.curia.redis.lua;

import org.luaj.vm2.LuaClosure;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.UpValue;
import org.luaj.vm2.Varargs;

/** A function written in Lua, which LuaJ runs. */
final class Closure extends Routine {
  final Code code;
  final LuaClosure body;

  Closure(ScriptBudget budget, LuaClosure body) {
    super(budget);
    this.code = (Code) body.p;
    this.body = body;
    budget.allocate(bytes());
    // LuaJ searches the open upvalues for each new one.
    budget.spend(4 + (long) body.upValues.length * (1 + budget.frame.registers.length / 4));
  }

  @Override
  Varargs run(LuaValue[] arguments) {
    budget.spend(6 + code.maxstacksize / 4);
    budget.enter(this, arguments);
    Varargs results = body.onInvoke(varargsOf(arguments));
    budget.leave();
    return results.isTailcall() || results.narg() <= 2 ? results : varargsOf(flatten(results));
  }

  @Override
  void count(Census census) {
    census.add(bytes());
    for (UpValue upvalue : body.upValues) {
      census.visit(upvalue.getValue());
    }
  }

  private long bytes() {
    return ScriptBudget.OBJECT_BYTES * (2L + body.upValues.length);
  }
}
