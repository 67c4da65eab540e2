package dev.curia.redis.lua;

import static org.luaj.vm2.LuaValue.NONE;

import org.jspecify.annotations.Nullable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** One active call, of a Lua function or of a library function. */
final class Frame {
  static final LuaValue[] EMPTY = {};

  final @Nullable Frame caller;

  /** Null in a library function. */
  final @Nullable Closure closure;

  final LuaValue[] arguments;

  /** A Lua function's registers, or what a library function holds while it calls back. */
  LuaValue[] registers = EMPTY;

  /** The last call's results, which LuaJ holds outside the registers. */
  Varargs results = NONE;

  int pc;

  /** The register into which LuaJ has just put a new function, or -1. */
  int newFunction = -1;

  /** What a library function has allocated. No register need refer to it yet. */
  long allocatedBytes;

  Frame(@Nullable Frame caller, @Nullable Closure closure, LuaValue[] arguments) {
    this.caller = caller;
    this.closure = closure;
    this.arguments = arguments;
  }

  /** As in "user_script:3", or nothing in a library function. */
  String position() {
    return closure == null ? "" : closure.code.chunkName + ":" + closure.code.lineinfo[pc];
  }
}
