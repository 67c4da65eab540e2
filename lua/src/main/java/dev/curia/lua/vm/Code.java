package dev.curia.lua.vm;

import java.util.List;
import java.util.stream.Stream;
import org.luaj.vm2.Lua;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Prototype;
import org.luaj.vm2.Upvaldesc;

/** A compiled function, and what its errors need to name a variable. Immutable. */
public final class Code {
  public final int[] instructions;
  final LuaValue[] constants;
  final Upvaldesc[] upvalues;
  final List<Code> children;
  final Prototype compiled;
  final String chunkName;

  public Code(Prototype compiled, String chunkName) {
    this.compiled = compiled;
    this.chunkName = chunkName;
    instructions = compiled.code;
    constants = compiled.k;
    upvalues = compiled.upvalues;
    children = Stream.of(compiled.p).map(child -> new Code(child, chunkName)).toList();
  }

  /** Says where a register's value came from, as in "local 'x'", or nothing if that is unknown. */
  String origin(int pc, int register) {
    LuaString local = compiled.getlocalname(register + 1, pc);
    if (local != null) {
      return local.luaByte(0) == '(' ? "" : "local '" + Strings.text(local) + "'";
    }
    int writer = lastWriter(pc, register);
    if (writer < 0) {
      return "";
    }
    int b = Lua.GETARG_B(instructions[writer]);
    int c = Lua.GETARG_C(instructions[writer]);
    return switch (Lua.GET_OPCODE(instructions[writer])) {
      case Lua.OP_MOVE -> b < register ? origin(writer, b) : "";
      case Lua.OP_GETUPVAL -> upvalueOrigin(b);
      case Lua.OP_GETTABUP ->
          (upvalues[b].name.raweq(LuaValue.ENV) ? "global " : "field ") + constantName(c);
      case Lua.OP_GETTABLE -> "field " + constantName(c);
      case Lua.OP_SELF -> "method " + constantName(c);
      default -> "";
    };
  }

  String upvalueOrigin(int index) {
    return "upvalue '" + Strings.text(upvalues[index].name) + "'";
  }

  private String constantName(int operand) {
    return Lua.ISK(operand) && constants[Lua.INDEXK(operand)] instanceof LuaString name
        ? "'" + Strings.text(name) + "'"
        : "'?'";
  }

  /** Follows forward jumps, so that a value from one side of "and" or "or" gets no name. */
  private int lastWriter(int before, int register) {
    int writer = -1;
    for (int pc = 0; pc < before; pc++) {
      int instruction = instructions[pc];
      int opcode = Lua.GET_OPCODE(instruction);
      int a = Lua.GETARG_A(instruction);
      if (opcode == Lua.OP_JMP) {
        int distance = Lua.GETARG_sBx(instruction);
        pc += distance > 0 && pc + distance < before ? distance : 0;
      } else if (opcode == Lua.OP_SETLIST) {
        pc += Lua.GETARG_C(instruction) == 0 ? 1 : 0;
      } else if (opcode == Lua.OP_CALL || opcode == Lua.OP_LOADNIL || opcode == Lua.OP_VARARG) {
        writer = register >= a ? pc : writer;
      } else if (a == register && (opcode == Lua.OP_TEST || Lua.testAMode(opcode))) {
        writer = pc;
      }
    }
    return writer;
  }
}
