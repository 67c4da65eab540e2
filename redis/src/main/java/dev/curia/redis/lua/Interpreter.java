package dev.curia.redis.lua;

import static org.luaj.vm2.LuaValue.NIL;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.luaj.vm2.Globals;
import org.luaj.vm2.Lua;
import org.luaj.vm2.LuaClosure;
import org.luaj.vm2.LuaNumber;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;
import org.luaj.vm2.lib.DebugLib;

/**
 * Sees each instruction just before LuaJ fetches it, and charges for it.
 *
 * <p>LuaJ runs the usual cases. Where it would differ from Lua 5.1, raise an error, or do work that
 * nobody counts, this class does the instruction's work and puts a jump in its place.
 */
final class Interpreter extends DebugLib {
  private static final int PROCEED = Lua.OP_JMP | Lua.MAXARG_sBx << Lua.POS_Bx;
  private static final int SKIP_NEXT = Lua.OP_JMP | (Lua.MAXARG_sBx + 1) << Lua.POS_Bx;

  final ScriptBudget budget = new ScriptBudget();
  final Operators operators = new Operators(budget);
  private final Globals hooked = new Globals();

  Interpreter() {
    hooked.debuglib = this;
  }

  /** Makes the function that runs a whole chunk. */
  Closure instantiate(Code code, Table environment) {
    LuaClosure body = new LuaClosure(code, hooked);
    body.upValues[0].setValue(environment);
    return new Closure(budget, body);
  }

  @Override
  public void onCall(LuaClosure body, Varargs varargs, LuaValue[] registers) {
    Arrays.fill(registers, body.p.numparams, registers.length, NIL);
    budget.frame.registers = registers;
  }

  @Override
  public void onReturn() {}

  @Override
  public String traceback(int level) {
    return "";
  }

  @Override
  public void onInstruction(int pc, Varargs results, int top) {
    Frame frame = budget.frame;
    Closure closure = Objects.requireNonNull(frame.closure);
    frame.pc = pc;
    if (frame.results != results) {
      frame.results = results;
    }
    if (frame.newFunction >= 0) {
      LuaClosure made = (LuaClosure) frame.registers[frame.newFunction];
      frame.registers[frame.newFunction] = new Closure(budget, made);
      frame.newFunction = -1;
    }
    budget.spend(1);
    Code code = closure.code;
    // The review may run this very instruction in a nested call, so the store must come last.
    int reviewed = review(code.instructions[pc], frame, closure, top);
    code.code[pc] = reviewed;
  }

  /** Returns the instruction that LuaJ is to run in place of this one. */
  private int review(int instruction, Frame frame, Closure closure, int top) {
    LuaValue[] registers = frame.registers;
    int a = Lua.GETARG_A(instruction);
    int b = Lua.GETARG_B(instruction);
    switch (Lua.GET_OPCODE(instruction)) {
      case Lua.OP_GETTABUP -> {
        LuaValue target = closure.body.upValues[b].getValue();
        return target instanceof Table ? instruction : read(instruction, frame, target);
      }
      case Lua.OP_GETTABLE, Lua.OP_SELF -> {
        return registers[b] instanceof Table ? instruction : read(instruction, frame, registers[b]);
      }
      case Lua.OP_SETTABUP -> {
        LuaValue target = closure.body.upValues[a].getValue();
        if (!(target instanceof Table)) {
          throw operators.cannot("index", target, closure.code.upvalueOrigin(a));
        }
      }
      case Lua.OP_SETTABLE -> {
        if (!(registers[a] instanceof Table)) {
          throw cannot("index", frame, a);
        }
      }
      case Lua.OP_ADD, Lua.OP_SUB, Lua.OP_MUL, Lua.OP_DIV, Lua.OP_MOD, Lua.OP_POW, Lua.OP_UNM -> {
        return arithmetic(instruction, frame, closure.code);
      }
      case Lua.OP_EQ, Lua.OP_LT, Lua.OP_LE -> {
        return comparison(instruction, frame, closure.code);
      }
      case Lua.OP_CALL, Lua.OP_TAILCALL, Lua.OP_TFORCALL -> {
        return registers[a] instanceof Closure ? instruction : call(instruction, frame);
      }
      case Lua.OP_JMP -> budget.spend(a == 0 ? 0 : registers.length / 4);
      case Lua.OP_LOADNIL, Lua.OP_VARARG -> budget.spend(b / 2);
      case Lua.OP_CLOSURE -> frame.newFunction = a;
      case Lua.OP_NEWTABLE, Lua.OP_SETLIST, Lua.OP_CONCAT, Lua.OP_LEN, Lua.OP_FORPREP -> {
        return reviewRare(instruction, frame, closure.code, top);
      }
      default -> {}
    }
    return instruction;
  }

  private int reviewRare(int instruction, Frame frame, Code code, int top) {
    LuaValue[] registers = frame.registers;
    int a = Lua.GETARG_A(instruction);
    int b = Lua.GETARG_B(instruction);
    int c = Lua.GETARG_C(instruction);
    switch (Lua.GET_OPCODE(instruction)) {
      case Lua.OP_NEWTABLE -> {
        registers[a] = new Table(this);
        return PROCEED;
      }
      case Lua.OP_CONCAT -> {
        registers[a] = concatenate(frame, b, c);
        return PROCEED;
      }
      case Lua.OP_SETLIST -> {
        int batch = c == 0 ? code.instructions[frame.pc + 1] : c;
        registers[a].presize((batch - 1) * Lua.LFIELDS_PER_FLUSH + (b == 0 ? top - a - 1 : b));
      }
      case Lua.OP_LEN -> {
        if (!(registers[b] instanceof Table || registers[b] instanceof LuaString)) {
          throw cannot("get length of", frame, b);
        }
      }
      default -> {
        loopNumber(registers, a, "initial value");
        loopNumber(registers, a + 1, "limit");
        loopNumber(registers, a + 2, "step");
      }
    }
    return instruction;
  }

  private void loopNumber(LuaValue[] registers, int register, String role) {
    registers[register] = Numerals.toNumber(registers[register], budget);
    if (registers[register].isnil()) {
      throw budget.error("'for' " + role + " must be a number");
    }
  }

  /** Indexes what is not a table. */
  private int read(int instruction, Frame frame, LuaValue target) {
    Code code = Objects.requireNonNull(frame.closure).code;
    int opcode = Lua.GET_OPCODE(instruction);
    int a = Lua.GETARG_A(instruction);
    int b = Lua.GETARG_B(instruction);
    if (!(target instanceof LuaString)) {
      throw opcode == Lua.OP_GETTABUP
          ? operators.cannot("index", target, code.upvalueOrigin(b))
          : cannot("index", frame, b);
    }
    frame.registers[a] = operators.index(target, operand(frame, code, Lua.GETARG_C(instruction)));
    if (opcode == Lua.OP_SELF) {
      frame.registers[a + 1] = target;
    }
    return PROCEED;
  }

  private int arithmetic(int instruction, Frame frame, Code code) {
    int opcode = Lua.GET_OPCODE(instruction);
    int b = Lua.GETARG_B(instruction);
    int c = opcode == Lua.OP_UNM ? b : Lua.GETARG_C(instruction);
    LuaValue left = operand(frame, code, b);
    LuaValue right = operand(frame, code, c);
    // LuaJ takes NaN / 0 for an infinity, and a power takes many steps.
    if (left instanceof LuaNumber
        && right instanceof LuaNumber
        && opcode != Lua.OP_DIV
        && opcode != Lua.OP_POW) {
      return instruction;
    }
    LuaValue result = operators.arithmetic(opcode, left, right);
    if (result == null) {
      int culprit = Numerals.toNumber(left, budget).isnil() ? b : c;
      throw cannot("perform arithmetic on", frame, culprit);
    }
    frame.registers[Lua.GETARG_A(instruction)] = result;
    return PROCEED;
  }

  private int comparison(int instruction, Frame frame, Code code) {
    LuaValue left = operand(frame, code, Lua.GETARG_B(instruction));
    LuaValue right = operand(frame, code, Lua.GETARG_C(instruction));
    if (left instanceof LuaNumber && right instanceof LuaNumber) {
      return instruction;
    }
    boolean holds =
        switch (Lua.GET_OPCODE(instruction)) {
          case Lua.OP_EQ -> operators.equal(left, right);
          case Lua.OP_LT -> operators.less(left, right);
          default -> operators.lessOrEqual(left, right);
        };
    return holds == (Lua.GETARG_A(instruction) != 0) ? PROCEED : SKIP_NEXT;
  }

  /**
   * Calls what is not a Lua function. Its caller stays on the stack, so that errors name a line.
   */
  private int call(int instruction, Frame frame) {
    int a = Lua.GETARG_A(instruction);
    Routine callee = callable(frame.registers[a]);
    if (callee == null) {
      throw cannot("call", frame, a);
    }
    frame.registers[a] = callee;
    return Lua.GET_OPCODE(instruction) == Lua.OP_TAILCALL
        ? (instruction & Lua.MASK_NOT_OP) | Lua.OP_CALL
        : instruction;
  }

  /** The function that calling this value means, if any. */
  @Nullable Routine callable(LuaValue value) {
    if (value instanceof Routine routine) {
      return routine;
    }
    if (operators.metamethod(value, LuaValue.CALL) instanceof Routine handler) {
      return new Builtin(
          this,
          "__call",
          arguments -> handler.invoke(varargsOf(value, arguments.from(1))),
          value,
          handler);
    }
    return null;
  }

  /** Joins from the right, as many strings and numbers at a time as stand together. */
  private LuaValue concatenate(Frame frame, int first, int last) {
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
  String calleeOrigin(Frame frame) {
    if (frame.closure == null) {
      return "";
    }
    int instruction = frame.closure.code.instructions[frame.pc];
    int opcode = Lua.GET_OPCODE(instruction);
    boolean calling = opcode == Lua.OP_CALL || opcode == Lua.OP_TAILCALL;
    return calling ? origin(frame, frame.closure.code, Lua.GETARG_A(instruction)) : "";
  }

  private Failure cannot(String action, Frame frame, int operand) {
    Code code = Objects.requireNonNull(frame.closure).code;
    String origin = Lua.ISK(operand) ? "" : origin(frame, code, operand);
    return operators.cannot(action, operand(frame, code, operand), origin);
  }

  private String origin(Frame frame, Code code, int register) {
    budget.spend(2L * frame.pc + code.locvars.length);
    return code.origin(frame.pc, register);
  }

  private static LuaValue operand(Frame frame, Code code, int operand) {
    return Lua.ISK(operand) ? code.k[Lua.INDEXK(operand)] : frame.registers[operand];
  }
}
