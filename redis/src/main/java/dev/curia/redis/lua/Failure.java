package dev.curia.redis.lua;

import org.luaj.vm2.LuaError;
import org.luaj.vm2.LuaValue;

/** An error on its way up through a script. LuaJ passes it on untouched. */
final class Failure extends LuaError {
  private static final long serialVersionUID = 1;

  final transient LuaValue value;

  /** The innermost line of Lua that was running, as in "user_script:3". */
  final String position;

  /** False for a limit or an abort, whose value is the whole error reply. */
  final boolean catchable;

  Failure(LuaValue value, String position, boolean catchable) {
    super("");
    this.value = value;
    this.position = position;
    this.catchable = catchable;
    traceback = "";
  }

  @Override
  public synchronized Throwable fillInStackTrace() {
    return this;
  }
}
