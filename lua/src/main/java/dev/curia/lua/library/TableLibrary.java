package dev.curia.lua.library;

import static org.luaj.vm2.LuaValue.NIL;
import static org.luaj.vm2.LuaValue.NONE;

import dev.curia.lua.vm.Arguments;
import dev.curia.lua.vm.HeapMeter;
import dev.curia.lua.vm.Numerals;
import dev.curia.lua.vm.Routine;
import dev.curia.lua.vm.Table;
import java.util.Arrays;
import org.luaj.vm2.LuaNumber;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** Lua 5.1's {@code table}. */
public final class TableLibrary {
  private TableLibrary() {}

  public static void define(Table table) {
    table.define("insert", TableLibrary::insert);
    table.define("remove", TableLibrary::remove);
    table.define("concat", TableLibrary::concatenate);
    table.define("sort", TableLibrary::sort);
    table.define("getn", in -> LuaValue.valueOf(in.table(1).rawlen()));
    table.define("maxn", TableLibrary::largestKey);
    table.define("foreach", TableLibrary::forEach);
    table.define("foreachi", TableLibrary::forEachIndex);
  }

  private static Varargs insert(Arguments in) {
    Table table = in.table(1);
    if (in.count() != 2 && in.count() != 3) {
      throw in.error("wrong number of arguments to 'insert'");
    }
    int end = table.rawlen() + 1;
    int position = in.count() == 2 ? end : in.integer(2);
    in.budget.spend(Math.max(0, (long) end - position) / 2);
    for (int i = end; i > position; i--) {
      table.rawset(i, table.rawget(i - 1));
    }
    table.rawset(position, in.get(in.count()));
    return NONE;
  }

  private static Varargs remove(Arguments in) {
    Table table = in.table(1);
    int last = table.rawlen();
    int position = in.integer(2, last);
    if (position < 1 || position > last) {
      return NONE;
    }
    in.budget.spend((last - position) / 2);
    LuaValue removed = table.rawget(position);
    for (int i = position; i < last; i++) {
      table.rawset(i, table.rawget(i + 1));
    }
    table.rawset(last, NIL);
    return removed;
  }

  private static LuaValue concatenate(Arguments in) {
    LuaString separator = in.get(2).isnil() ? LuaValue.EMPTYSTRING : in.string(2);
    Table table = in.table(1);
    int last = in.integer(4, table.rawlen());
    ByteBuilder result = new ByteBuilder(in.budget);
    for (long i = in.integer(3, 1); i <= last; i++) {
      LuaValue item = table.rawget((int) i);
      if (!item.isstring()) {
        throw in.error(
            "invalid value (" + item.typename() + ") at index " + i + " in table for 'concat'");
      }
      result
          .add(Numerals.toString(item, in.budget))
          .add(i < last ? separator : LuaValue.EMPTYSTRING);
    }
    return result.toLuaString();
  }

  /** A merge sort of our own: the JDK's may change its comparisons, which a script can observe. */
  private static Varargs sort(Arguments in) {
    Table table = in.table(1);
    LuaValue order = in.get(2).isnil() ? NIL : in.function(2);
    int size = table.rawlen();
    in.budget.allocate((long) HeapMeter.SLOT_BYTES * size);
    LuaValue[] items = new LuaValue[size];
    Arrays.setAll(items, i -> table.rawget(i + 1));
    in.budget.frame.registers = items.clone();
    for (int run = 1; run < size; run *= 2) {
      LuaValue[] source = items.clone();
      for (int start = 0; start + run < size; start += 2 * run) {
        int left = start;
        int right = start + run;
        int end = Math.min(size, right + run);
        for (int i = start; i < end; i++) {
          boolean takeRight =
              left == start + run
                  || (right < end && before(in, order, source[right], source[left]));
          items[i] = source[takeRight ? right++ : left++];
        }
      }
    }
    for (int i = 0; i < size; i++) {
      table.rawset(i + 1, items[i]);
    }
    return NONE;
  }

  private static boolean before(Arguments in, LuaValue order, LuaValue first, LuaValue second) {
    in.budget.spend(3);
    return order.isnil()
        ? in.interpreter.operators.less(first, second)
        : order.call(first, second).toboolean();
  }

  private static LuaValue largestKey(Arguments in) {
    Table table = in.table(1);
    double largest = 0;
    for (LuaValue key = table.next(NIL).arg1(); !key.isnil(); key = table.next(key).arg1()) {
      largest = key instanceof LuaNumber ? Math.max(largest, key.todouble()) : largest;
    }
    return LuaValue.valueOf(largest);
  }

  private static Varargs forEach(Arguments in) {
    Table table = in.table(1);
    Routine visitor = in.function(2);
    for (Varargs entry = table.next(NIL); !entry.isnil(1); entry = table.next(entry.arg1())) {
      in.budget.frame.results = entry;
      LuaValue result = visitor.call(entry.arg1(), entry.arg(2));
      if (!result.isnil()) {
        return result;
      }
    }
    return NONE;
  }

  private static Varargs forEachIndex(Arguments in) {
    Table table = in.table(1);
    Routine visitor = in.function(2);
    int size = table.rawlen();
    for (int i = 1; i <= size; i++) {
      LuaValue result = visitor.call(LuaValue.valueOf(i), table.rawget(i));
      if (!result.isnil()) {
        return result;
      }
    }
    return NONE;
  }
}
