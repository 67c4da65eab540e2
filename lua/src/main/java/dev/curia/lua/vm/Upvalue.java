package dev.curia.lua.vm;

import org.luaj.vm2.LuaValue;

/** A local variable that a function has captured. It is a register until its block ends. */
final class Upvalue {
  private LuaValue[] cells;
  private int index;

  Upvalue(LuaValue[] registers, int index) {
    this.cells = registers;
    this.index = index;
  }

  LuaValue get() {
    return cells[index];
  }

  void set(LuaValue value) {
    cells[index] = value;
  }

  /** Takes the value out of its register, which will be used for something else. */
  void close() {
    LuaValue[] own = {get()};
    set(LuaValue.NIL);
    cells = own;
    index = 0;
  }
}
