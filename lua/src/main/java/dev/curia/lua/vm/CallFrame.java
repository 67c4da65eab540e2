package dev.curia.lua.vm;

import static org.luaj.vm2.LuaValue.NONE;

import org.jspecify.annotations.Nullable;
import org.luaj.vm2.Lua;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** One active call, of a Lua function or of a library function. */
public final class CallFrame {
  public static final LuaValue[] EMPTY = {};

  /** It changes only as a coroutine yields or is resumed. */
  public @Nullable CallFrame caller;

  /** Null in a library function. */
  final @Nullable Closure closure;

  final LuaValue[] arguments;

  /** A Lua function's registers, or what a library function holds while it calls back. */
  public LuaValue[] registers = EMPTY;

  /** The last results of a call or of "..." that were too many to count beforehand. */
  public Varargs results = NONE;

  int pc;

  /** What runs a Lua function. */
  @Nullable Dispatch dispatch;

  boolean isSuspended;

  /** What a library function has allocated. No register need refer to it yet. */
  public long allocatedBytes;

  CallFrame(@Nullable CallFrame caller, @Nullable Closure closure, LuaValue[] arguments) {
    this.caller = caller;
    this.closure = closure;
    this.arguments = arguments;
  }

  /** As in "user_script:3", or nothing in a library function. */
  String position() {
    return closure == null ? "" : closure.code.chunkName + ":" + closure.code.compiled.lineinfo[pc];
  }

  /**
   * Whether it is a Lua function that is making a plain call, and not one of a metamethod or an
   * iterator.
   */
  boolean isCalling() {
    int opcode = closure == null ? -1 : Lua.GET_OPCODE(closure.code.instructions[pc]);
    return opcode == Lua.OP_CALL || opcode == Lua.OP_TAILCALL;
  }
}
