package dev.curia.lua.vm;

import static org.luaj.vm2.LuaValue.NIL;
import static org.luaj.vm2.LuaValue.NONE;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.luaj.vm2.Lua;
import org.luaj.vm2.LuaNumber;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.TailcallVarargs;
import org.luaj.vm2.Varargs;

/**
 * Runs one call of a Lua function. The instructions are Lua 5.2's, as LuaJ compiles them, and do
 * what Lua 5.1's would.
 *
 * <p>Scripts are replayed from the log, and a limit must strike them where it first did. So each
 * charge, and what is in the registers when it is made, is a part of the format.
 */
final class Dispatch {
  /** Calls with up to this many arguments and one result leave {@link CallFrame#results} alone. */
  private static final int FEW_ARGUMENTS = 3;

  private final Interpreter interpreter;
  private final ScriptBudget budget;
  private final Closure closure;
  private final Code code;
  private final CallFrame frame;
  private final LuaValue[] registers;

  /** By register, the variables that inner functions have captured. */
  private final @Nullable Upvalue[] captured;

  /** The register past the last of {@link CallFrame#results}, were they in registers. */
  private int top;

  Dispatch(Interpreter interpreter, Closure closure, CallFrame frame) {
    this.interpreter = interpreter;
    this.budget = interpreter.budget;
    this.closure = closure;
    this.code = closure.code;
    this.frame = frame;
    registers = new LuaValue[code.compiled.maxstacksize];
    int given = Math.min(code.compiled.numparams, frame.arguments.length);
    System.arraycopy(frame.arguments, 0, registers, 0, given);
    Arrays.fill(registers, given, registers.length, NIL);
    frame.registers = registers;
    frame.dispatch = this;

    captured = new Upvalue[code.children.isEmpty() ? 0 : registers.length];
  }

  /**
   * Runs from this instruction on. Returns the results, or a tail call that is still to be made.
   */
  Varargs run(int start) {
    try {
      return loop(start);
    } finally {
      closeFrom(frame.isSuspended ? captured.length : 0);
    }
  }

  /** Goes on after the call that its coroutine yielded in, which has given these results. */
  Varargs goOn(Varargs results) {
    int instruction = code.instructions[frame.pc];
    frame.isSuspended = false;
    take(results, Lua.GETARG_A(instruction), false, Lua.GETARG_C(instruction));
    return run(frame.pc + 1);
  }

  private Varargs loop(int start) {
    int[] instructions = code.instructions;
    LuaValue[] r = registers;
    for (int pc = start; ; pc++) {
      frame.pc = pc;
      budget.spend(1);
      int instruction = instructions[pc];
      int opcode = Lua.GET_OPCODE(instruction);
      int a = Lua.GETARG_A(instruction);
      int b = Lua.GETARG_B(instruction);
      int c = Lua.GETARG_C(instruction);
      switch (opcode) {
        case Lua.OP_MOVE -> r[a] = r[b];
        case Lua.OP_LOADK -> r[a] = code.constants[Lua.GETARG_Bx(instruction)];
        case Lua.OP_LOADBOOL -> {
          r[a] = LuaValue.valueOf(b != 0);
          pc += c != 0 ? 1 : 0;
        }
        case Lua.OP_LOADNIL -> {
          budget.spend(b / 2);
          Arrays.fill(r, a, a + b + 1, NIL);
        }
        case Lua.OP_GETUPVAL -> r[a] = closure.upvalues[b].get();
        case Lua.OP_SETUPVAL -> closure.upvalues[b].set(r[a]);
        case Lua.OP_GETTABUP -> r[a] = getFromUpvalue(b, operand(c));
        case Lua.OP_SETTABUP -> tableInUpvalue(a).set(operand(b), operand(c));
        case Lua.OP_GETTABLE -> r[a] = get(b, operand(c));
        case Lua.OP_SETTABLE -> tableIn(a).set(operand(b), operand(c));
        case Lua.OP_SELF -> self(a, b, c);
        case Lua.OP_NEWTABLE -> r[a] = new Table(interpreter);
        case Lua.OP_SETLIST -> setList(a, b, c == 0 ? instructions[++pc] : c);
        case Lua.OP_ADD, Lua.OP_SUB, Lua.OP_MUL, Lua.OP_DIV, Lua.OP_MOD, Lua.OP_POW ->
            r[a] = arithmetic(opcode, b, c);
        case Lua.OP_UNM -> r[a] = arithmetic(opcode, b, b);
        case Lua.OP_NOT -> r[a] = r[b].not();
        case Lua.OP_LEN -> r[a] = length(b);
        case Lua.OP_CONCAT -> r[a] = interpreter.concatenate(frame, b, c);
        case Lua.OP_JMP -> {
          pc += Lua.GETARG_sBx(instruction);
          if (a > 0) {
            budget.spend(r.length / 4);
            closeFrom(a - 1);
          }
        }
        case Lua.OP_EQ, Lua.OP_LT, Lua.OP_LE ->
            pc += compare(opcode, operand(b), operand(c)) == (a != 0) ? 0 : 1;
        case Lua.OP_TEST -> pc += r[a].toboolean() == (c != 0) ? 0 : 1;
        case Lua.OP_TESTSET -> {
          if (r[b].toboolean() == (c != 0)) {
            r[a] = r[b];
          } else {
            pc++;
          }
        }
        case Lua.OP_CALL -> call(a, b, c);
        case Lua.OP_TAILCALL -> {
          if (r[a] instanceof Closure callee) {
            return new TailcallVarargs(callee, values(a + 1, b));
          }
          // The caller stays on the stack, so that a library function's errors name its line.
          call(a, b, c);
        }
        case Lua.OP_RETURN -> {
          return values(a, b);
        }
        case Lua.OP_FORPREP -> {
          prepareLoop(a);
          pc += Lua.GETARG_sBx(instruction);
        }
        case Lua.OP_FORLOOP -> pc += advanceLoop(a) ? Lua.GETARG_sBx(instruction) : 0;
        case Lua.OP_TFORCALL -> {
          store(callee(a).invoke(LuaValue.varargsOf(r[a + 1], r[a + 2])), a + 3, c);
          frame.results = NONE;
        }
        case Lua.OP_TFORLOOP -> {
          if (!r[a + 1].isnil()) {
            r[a] = r[a + 1];
            pc += Lua.GETARG_sBx(instruction);
          }
        }
        case Lua.OP_CLOSURE -> makeClosure(a, code.children.get(Lua.GETARG_Bx(instruction)));
        case Lua.OP_VARARG -> varargs(a, b);
        default -> throw new IllegalStateException("the compiler made the opcode " + opcode);
      }
    }
  }

  private LuaValue operand(int operand) {
    return Lua.ISK(operand) ? code.constants[Lua.INDEXK(operand)] : registers[operand];
  }

  private LuaValue get(int register, LuaValue key) {
    return registers[register] instanceof LuaString text
        ? interpreter.operators.index(text, key)
        : tableIn(register).get(key);
  }

  private LuaValue getFromUpvalue(int index, LuaValue key) {
    return closure.upvalues[index].get() instanceof LuaString text
        ? interpreter.operators.index(text, key)
        : tableInUpvalue(index).get(key);
  }

  private Table tableIn(int register) {
    if (registers[register] instanceof Table table) {
      return table;
    }
    throw interpreter.cannot("index", frame, register);
  }

  private Table tableInUpvalue(int index) {
    LuaValue value = closure.upvalues[index].get();
    if (value instanceof Table table) {
      return table;
    }
    throw interpreter.operators.cannot("index", value, code.upvalueOrigin(index));
  }

  private void self(int a, int b, int c) {
    LuaValue target = registers[b];
    if (target instanceof Table) {
      registers[a + 1] = target;
    }
    registers[a] = get(b, operand(c));
    registers[a + 1] = target;
  }

  private void setList(int a, int count, int batch) {
    Table table = (Table) registers[a];
    int offset = (batch - 1) * Lua.LFIELDS_PER_FLUSH;
    int total = count == 0 ? top - a - 1 : count;
    int inRegisters = count == 0 ? total - frame.results.narg() : count;
    table.presize(offset + total);
    if (count > 0) {
      // It is charged a second time, as it was when LuaJ ran this instruction.
      table.presize(offset + total);
    }
    for (int i = 1; i <= total; i++) {
      table.rawset(
          offset + i, i <= inRegisters ? registers[a + i] : frame.results.arg(i - inRegisters));
    }
  }

  private LuaValue arithmetic(int opcode, int b, int c) {
    LuaValue left = operand(b);
    LuaValue right = operand(c);
    if (left instanceof LuaNumber
        && right instanceof LuaNumber
        && opcode != Lua.OP_DIV
        && opcode != Lua.OP_POW) {
      return Operators.onNumbers(opcode, left, right);
    }
    LuaValue result = interpreter.operators.arithmetic(opcode, left, right);
    if (result == null) {
      throw interpreter.cannot(
          "perform arithmetic on", frame, Numerals.toNumber(left, budget).isnil() ? b : c);
    }
    return result;
  }

  private LuaValue length(int register) {
    LuaValue value = registers[register];
    if (!(value instanceof Table || value instanceof LuaString)) {
      throw interpreter.cannot("get length of", frame, register);
    }
    return value.len();
  }

  private boolean compare(int opcode, LuaValue left, LuaValue right) {
    boolean areNumbers = left instanceof LuaNumber && right instanceof LuaNumber;
    return switch (opcode) {
      case Lua.OP_EQ -> areNumbers ? left.eq_b(right) : interpreter.operators.equal(left, right);
      case Lua.OP_LT -> areNumbers ? left.lt_b(right) : interpreter.operators.less(left, right);
      default -> areNumbers ? left.lteq_b(right) : interpreter.operators.lessOrEqual(left, right);
    };
  }

  /** Each count is one more than the number of values, or 0 for as many as there are. */
  private void call(int a, int argumentCount, int resultCount) {
    Routine callee = callee(a);
    boolean hasFew = argumentCount > 0 && argumentCount - 1 <= FEW_ARGUMENTS;
    LuaValue[] arguments =
        hasFew
            ? Arrays.copyOfRange(registers, a + 1, a + argumentCount)
            : callee.flatten(values(a + 1, argumentCount));
    take(callee.run(arguments).eval(), a, hasFew, resultCount);
  }

  private void take(Varargs results, int a, boolean hasFew, int resultCount) {
    if (resultCount == 0) {
      keepOpen(results, a);
    } else {
      store(results, a, resultCount - 1);
      if (!hasFew || resultCount > 2) {
        frame.results = NONE;
      }
    }
  }

  private Routine callee(int register) {
    Routine callee = interpreter.callable(registers[register]);
    if (callee == null) {
      throw interpreter.cannot("call", frame, register);
    }
    registers[register] = callee;
    return callee;
  }

  /** The values from a register on. The count is as for {@link #call}. */
  private Varargs values(int first, int count) {
    return switch (count) {
      case 0 ->
          LuaValue.varargsOf(registers, first, top - frame.results.narg() - first, frame.results);
      case 1 -> NONE;
      case 2 -> registers[first];
      default -> LuaValue.varargsOf(registers, first, count - 1);
    };
  }

  private void store(Varargs values, int first, int count) {
    for (int i = 0; i < count; i++) {
      registers[first + i] = values.arg(i + 1);
    }
  }

  /** Keeps values for the next instruction, which takes all that there are. */
  private void keepOpen(Varargs values, int first) {
    frame.results = values;
    top = first + values.narg();
  }

  private void varargs(int a, int count) {
    budget.spend(count / 2);
    Varargs extra = LuaValue.varargsOf(frame.arguments).subargs(code.compiled.numparams + 1);
    if (count == 0) {
      keepOpen(extra, a);
    } else {
      store(extra, a, count - 1);
    }
  }

  private void prepareLoop(int a) {
    requireNumber(a, "initial value");
    requireNumber(a + 1, "limit");
    requireNumber(a + 2, "step");
    registers[a] = registers[a].sub(registers[a + 2]);
  }

  private void requireNumber(int register, String role) {
    registers[register] = Numerals.toNumber(registers[register], budget);
    if (registers[register].isnil()) {
      throw budget.error("'for' " + role + " must be a number");
    }
  }

  private boolean advanceLoop(int a) {
    LuaValue step = registers[a + 2];
    LuaValue index = step.add(registers[a]);
    boolean goesOn = step.gt_b(0) ? index.lteq_b(registers[a + 1]) : index.gteq_b(registers[a + 1]);
    if (goesOn) {
      registers[a] = index;
      registers[a + 3] = index;
    }
    return goesOn;
  }

  private void makeClosure(int a, Code child) {
    Upvalue[] upvalues = new Upvalue[child.upvalues.length];
    for (int i = 0; i < upvalues.length; i++) {
      int index = child.upvalues[i].idx;
      upvalues[i] = child.upvalues[i].instack ? capture(index) : closure.upvalues[index];
    }
    // A limit that strikes here names the line after the function, and does not count the old
    // value.
    frame.pc++;
    registers[a] = NIL;
    registers[a] = new Closure(interpreter, child, upvalues);
  }

  private Upvalue capture(int register) {
    Upvalue upvalue = captured[register];
    if (upvalue == null) {
      upvalue = new Upvalue(registers, register);
      captured[register] = upvalue;
    }
    return upvalue;
  }

  private void closeFrom(int first) {
    for (int register = first; register < captured.length; register++) {
      Upvalue upvalue = captured[register];
      if (upvalue != null) {
        upvalue.close();
        captured[register] = null;
      }
    }
  }
}
