package dev.curia.redis.lua;

import org.luaj.vm2.Lua;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Prototype;

/**
 * A compiled function. LuaJ fetches instructions from {@link #code}, where the {@link Interpreter}
 * may have overruled them; {@link #instructions} keeps them as they were compiled.
 */
final class Code extends Prototype {
  final int[] instructions;
  final String chunkName;

  Code(Prototype compiled, String chunkName) {
    this.chunkName = chunkName;
    instructions = compiled.code;
    code = compiled.code.clone();
    k = compiled.k;
    lineinfo = compiled.lineinfo;
    locvars = compiled.locvars;
    upvalues = compiled.upvalues;
    source = compiled.source;
    numparams = compiled.numparams;
    is_vararg = compiled.is_vararg;
    maxstacksize = compiled.maxstacksize;
    p = new Prototype[compiled.p.length];
    for (int i = 0; i < p.length; i++) {
      p[i] = new Code(compiled.p[i], chunkName);
    }
  }

  /** Says where a register's value came from, as in "local 'x'", or nothing if that is unknown. */
  String origin(int pc, int register) {
    LuaString local = getlocalname(register + 1, pc);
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
    return Lua.ISK(operand) && k[Lua.INDEXK(operand)] instanceof LuaString name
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
