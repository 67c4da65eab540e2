package dev.curia.lua.vm;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.luaj.vm2.LuaInteger;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/**
 * A Lua table that iterates in the same order everywhere: the keys 1 to n, then the others as they
 * were added. LuaJ's own orders by identity hash codes, and lets the collector empty weak tables.
 *
 * <p>The key just past the list is never among the {@link Entries}.
 */
public final class Table extends LuaValue {
  private static final int BYTES = 2 * ScriptBudget.OBJECT_BYTES;

  public final int id;
  private final Interpreter interpreter;
  private final ScriptBudget budget;
  private LuaValue[] list = CallFrame.EMPTY;
  private int listSize;
  private @Nullable Entries entries;
  private @Nullable Table metatable;
  private boolean frozen;

  public Table(Interpreter interpreter) {
    this.interpreter = interpreter;
    budget = interpreter.budget;
    budget.allocate(BYTES);
    id = budget.newId();
  }

  /** Adds a field and returns this table. */
  public Table with(String name, LuaValue value) {
    rawset(Strings.of(name), value);
    return this;
  }

  /** Adds a library function. */
  public void define(String name, Builtin.Body body) {
    with(name, new Builtin(interpreter, name, body));
  }

  /** Tables that outlive a run are read-only, so that no run can affect the next. */
  public Table freeze() {
    frozen = true;
    return this;
  }

  /** Replaces the value of a key that is present, even in a read-only table. */
  public void replace(LuaString key, LuaValue value) {
    Objects.requireNonNull(entries).put(key, value);
  }

  void checkWritable() {
    if (frozen) {
      throw budget.error("Attempt to modify a readonly table");
    }
  }

  @Nullable Table metatable() {
    return metatable;
  }

  public void metatable(@Nullable Table replacement) {
    checkWritable();
    metatable = replacement;
  }

  @Override
  public LuaValue rawget(int key) {
    if (key > 0 && key <= listSize) {
      return list[key - 1];
    }
    return entries == null ? NIL : entries.get(valueOf(key));
  }

  @Override
  public LuaValue rawget(LuaValue key) {
    if (key instanceof LuaInteger index) {
      return rawget(index.v);
    }
    return entries == null ? NIL : entries.get(key);
  }

  @Override
  public void rawset(int key, LuaValue value) {
    checkWritable();
    if (key > 0 && key <= listSize) {
      list[key - 1] = value;
    } else if (key == listSize + 1 && !value.isnil()) {
      presize(key);
      list[key - 1] = value;
    } else {
      put(valueOf(key), value);
    }
  }

  @Override
  public void rawset(LuaValue key, LuaValue value) {
    if (key instanceof LuaInteger index) {
      rawset(index.v, value);
      return;
    }
    checkWritable();
    if (!key.isvalidkey()) {
      throw budget.error(key.isnil() ? "table index is nil" : "table index is NaN");
    }
    put(key, value);
  }

  private void put(LuaValue key, LuaValue value) {
    if (entries == null) {
      entries = new Entries(budget);
    }
    entries.put(key, value);
  }

  /** Lengthens the list, with holes if need be, as a constructor such as {1, nil, 3} does. */
  @Override
  public void presize(int size) {
    while (listSize < size || (entries != null && !entries.get(valueOf(listSize + 1)).isnil())) {
      if (listSize == list.length) {
        int capacity = Math.max(Math.max(4, size), listSize + listSize / 2);
        budget.allocate((long) HeapMeter.SLOT_BYTES * (capacity - listSize));
        list = Arrays.copyOf(list, capacity);
      }
      list[listSize] = entries == null ? NIL : entries.put(valueOf(listSize + 1), NIL);
      listSize++;
    }
  }

  @Override
  public int rawlen() {
    if (listSize == 0 || !list[listSize - 1].isnil()) {
      return listSize;
    }
    int present = 0;
    int absent = listSize;
    while (absent - present > 1) {
      budget.spend(1);
      int middle = (present + absent) >>> 1;
      if (list[middle - 1].isnil()) {
        absent = middle;
      } else {
        present = middle;
      }
    }
    return present;
  }

  /** The key and value after this key, or nil after the last. */
  @Override
  public Varargs next(LuaValue key) {
    boolean inList = key instanceof LuaInteger index && index.v > 0 && index.v <= listSize;
    if (inList || key.isnil()) {
      budget.spend(4);
      for (int i = inList ? key.toint() : 0; i < listSize; i++) {
        budget.spend(1);
        if (!list[i].isnil()) {
          return varargsOf(valueOf(i + 1), list[i]);
        }
      }
      return entries == null ? NIL : entries.firstFrom(0);
    }
    int position = entries == null ? -1 : entries.positionOf(key);
    if (entries == null || position < 0) {
      throw budget.error("invalid key to 'next'");
    }
    return entries.firstFrom(position + 1);
  }

  void count(HeapMeter census) {
    if (!frozen) {
      census.add(BYTES);
      census.visit(metatable);
      census.visitAll(list);
      if (entries != null) {
        entries.count(census);
      }
    }
  }

  // What follows is how instructions use a table, with its metamethods.

  @Override
  public LuaValue get(LuaValue key) {
    LuaValue value = rawget(key);
    return metatable == null || !value.isnil() ? value : interpreter.operators.index(this, key);
  }

  @Override
  public void set(LuaValue key, LuaValue value) {
    if (metatable == null) {
      rawset(key, value);
    } else {
      interpreter.operators.assign(this, key, value);
    }
  }

  @Override
  public void set(int key, LuaValue value) {
    rawset(key, value);
  }

  @Override
  public LuaValue len() {
    return valueOf(rawlen());
  }

  @Override
  public int type() {
    return TTABLE;
  }

  @Override
  public String typename() {
    return "table";
  }
}
