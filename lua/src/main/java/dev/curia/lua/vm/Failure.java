package dev.curia.lua.vm;

import org.luaj.vm2.LuaValue;

/** An error on its way up through a script. */
public final class Failure extends RuntimeException {
  private static final long serialVersionUID = 1;

  public final transient LuaValue value;

  /** The innermost line of Lua that was running, as in "user_script:3". */
  public final String position;

  /** False for a limit or an abort, whose value is the whole error reply. */
  public final boolean catchable;

  Failure(LuaValue value, String position, boolean catchable) {
    super(null, null, false, false);
    this.value = value;
    this.position = position;
    this.catchable = catchable;
  }
}
