package dev.curia.lua.vm;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.luaj.vm2.Lua;
import org.luaj.vm2.LuaValue;

/** What all the functions of one sandbox share, and the instructions' uncommon cases. */
public final class Interpreter {
  public final ScriptBudget budget = new ScriptBudget();
  public final Operators operators = new Operators(budget);

  /** Whether scripts run as in release 0.1.0, whose log may hold some that met what it lacked. */
  public final boolean isFirstVersion;

  public @Nullable Coroutine running;

  public Interpreter(boolean isFirstVersion) {
    this.isFirstVersion = isFirstVersion;
  }

  /** Makes the function that runs a whole chunk. */
  public Closure instantiate(Code code, Table environment) {
    return new Closure(this, code, new Upvalue[] {new Upvalue(new LuaValue[] {environment}, 0)});
  }

  /** The function that calling this value means, if any. */
  public @Nullable Routine callable(LuaValue value) {
    if (value instanceof Routine routine) {
      return routine;
    }
    if (operators.metamethod(value, LuaValue.CALL) instanceof Routine handler) {
      return new Builtin(
          this,
          "__call",
          arguments -> handler.invoke(LuaValue.varargsOf(value, arguments.from(1))),
          value,
          handler);
    }
    return null;
  }

  /** Joins from the right, as many strings and numbers at a time as stand together. */
  LuaValue concatenate(CallFrame frame, int first, int last) {
    LuaValue[] registers = frame.registers;
    int end = last;
    while (end > first) {
      int start = end - 1;
      if (registers[start].isstring() && registers[end].isstring()) {
        while (start > first && registers[start - 1].isstring()) {
          start--;
        }
        registers[start] = operators.join(registers, start, end);
      } else {
        LuaValue joined = operators.overloaded(LuaValue.CONCAT, registers[start], registers[end]);
        if (joined == null) {
          throw cannot("concatenate", frame, registers[start].isstring() ? end : start);
        }
        registers[start] = joined;
      }
      end = start;
    }
    return registers[first];
  }

  /** How this frame names the function that it is calling, as in "method 'rep'", or nothing. */
  String calleeOrigin(CallFrame frame) {
    if (frame.closure == null || !frame.isCalling()) {
      return "";
    }
    return origin(
        frame, frame.closure.code, Lua.GETARG_A(frame.closure.code.instructions[frame.pc]));
  }

  /** The error for an operand that does not allow this action, with its name if it has one. */
  Failure cannot(String action, CallFrame frame, int operand) {
    Code code = Objects.requireNonNull(frame.closure).code;
    String origin = Lua.ISK(operand) ? "" : origin(frame, code, operand);
    return operators.cannot(
        action,
        Lua.ISK(operand) ? code.constants[Lua.INDEXK(operand)] : frame.registers[operand],
        origin);
  }

  private String origin(CallFrame frame, Code code, int register) {
    budget.spend(2L * frame.pc + code.compiled.locvars.length);
    return code.origin(frame.pc, register);
  }
}
