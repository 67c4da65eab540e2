package dev.curia.lua.vm;

import static org.luaj.vm2.LuaValue.NIL;

import java.util.Arrays;
import org.luaj.vm2.LuaInteger;
import org.luaj.vm2.LuaNumber;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/**
 * The keys of a table outside its list, in the order of insertion. A removed key keeps its place
 * until the arrays fill, so that a loop may remove as it goes. Every probe is charged.
 */
final class Entries {
  /** Beyond this LuaJ hashes only a sample of a string, and similar keys would collide. */
  private static final int FULLY_HASHED_LENGTH = 31;

  private final ScriptBudget budget;
  private LuaValue[] keys = CallFrame.EMPTY;
  private LuaValue[] values = CallFrame.EMPTY;

  /** Open addressing, at most half full: a position plus one, or zero. */
  private int[] slots = {0};

  private int size;

  Entries(ScriptBudget budget) {
    this.budget = budget;
  }

  LuaValue get(LuaValue key) {
    int position = positionOf(key);
    return position < 0 ? NIL : values[position];
  }

  int positionOf(LuaValue key) {
    return slots[slotOf(key)] - 1;
  }

  /** Returns the value that the key had. */
  LuaValue put(LuaValue key, LuaValue value) {
    int slot = slotOf(key);
    if (slots[slot] > 0) {
      LuaValue previous = values[slots[slot] - 1];
      values[slots[slot] - 1] = value;
      return previous;
    }
    if (!value.isnil()) {
      if (size == keys.length) {
        rebuild();
        slot = slotOf(key);
      }
      append(slot, key, value);
    }
    return NIL;
  }

  Varargs firstFrom(int position) {
    for (int i = position; i < size; i++) {
      budget.spend(1);
      if (!values[i].isnil()) {
        return LuaValue.varargsOf(keys[i], values[i]);
      }
    }
    return NIL;
  }

  void count(HeapMeter census) {
    census.visitAll(keys);
    census.visitAll(values);
  }

  private void append(int slot, LuaValue key, LuaValue value) {
    keys[size] = key;
    values[size] = value;
    slots[slot] = ++size;
  }

  private void rebuild() {
    LuaValue[] oldKeys = keys;
    LuaValue[] oldValues = values;
    int live = 0;
    for (LuaValue value : oldValues) {
      live += value.isnil() ? 0 : 1;
    }
    int capacity = 4 * Integer.highestOneBit(Math.max(1, live * 3 / 4));
    budget.allocate(2L * HeapMeter.SLOT_BYTES * capacity);
    keys = new LuaValue[capacity];
    values = new LuaValue[capacity];
    slots = new int[2 * capacity];
    size = 0;
    for (int i = 0; i < oldKeys.length; i++) {
      if (!oldValues[i].isnil()) {
        append(slotOf(oldKeys[i]), oldKeys[i], oldValues[i]);
      }
    }
  }

  private int slotOf(LuaValue key) {
    // A large table misses the processor's cache, and a long key is slow to hash and to compare.
    int probeSteps =
        (slots.length >> 14 == 0 ? 1 : 6) + (key instanceof LuaString text ? text.m_length / 8 : 0);
    int mixed = hash(key) * 0x9E3779B9;
    int mask = slots.length - 1;
    for (int slot = (mixed ^ (mixed >>> 15)) & mask; ; slot = (slot + 1) & mask) {
      budget.spend(probeSteps);
      if (slots[slot] == 0 || key.raweq(keys[slots[slot] - 1])) {
        return slot;
      }
    }
  }

  private static int hash(LuaValue key) {
    return switch (key) {
      case LuaString text ->
          text.m_length <= FULLY_HASHED_LENGTH
              ? text.hashCode()
              : Arrays.hashCode(Strings.bytes(text));
      case LuaInteger integer -> integer.v;
      case LuaNumber _ -> Double.hashCode(key.todouble());
      case Table table -> table.id;
      case Routine routine -> routine.id;
      case Coroutine coroutine -> coroutine.id;

      default -> key.type();
    };
  }
}
