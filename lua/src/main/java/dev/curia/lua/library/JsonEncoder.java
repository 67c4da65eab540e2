package dev.curia.lua.library;

import static org.luaj.vm2.LuaValue.NIL;

import dev.curia.lua.vm.Arguments;
import dev.curia.lua.vm.Failure;
import dev.curia.lua.vm.Numerals;
import dev.curia.lua.vm.Routine;
import dev.curia.lua.vm.ScriptBudget;
import dev.curia.lua.vm.Strings;
import dev.curia.lua.vm.Table;
import java.util.HexFormat;
import org.luaj.vm2.LuaInteger;
import org.luaj.vm2.LuaNumber;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** One call of {@code cjson.encode}. */
final class JsonEncoder {
  private static final String ESCAPED = "\"\\/\b\f\n\r\t";
  private static final String ESCAPES = "\"\\/bfnrt";

  private final Arguments in;
  private final JsonLibrary settings;
  private final ByteBuilder out;

  JsonEncoder(Arguments in, JsonLibrary settings) {
    this.in = in;
    this.settings = settings;
    out = new ByteBuilder(in.budget);
  }

  LuaValue encode() {
    value(in.get(1), 1);
    return out.toLuaString();
  }

  private void value(LuaValue value, int depth) {
    in.budget.spend(4);
    switch (value) {
      case LuaString text -> string(Strings.bytes(text));
      case LuaNumber _ -> number(value.todouble());
      case Table table -> {
        if (depth > settings.encodeDepth) {
          throw in.error("Cannot serialise, excessive nesting (" + depth + ")");
        }
        in.budget.descend(ScriptBudget.NESTING_DEPTH);
        table(table, depth + 1);
        in.budget.ascend(ScriptBudget.NESTING_DEPTH);
      }
      case Routine _ -> throw cannot(value, "type not supported");
      default -> out.add(value.isboolean() ? value.tojstring() : "null");
    }
  }

  private void table(Table table, int depth) {
    int length = arrayLength(table);
    if (length > 0) {
      for (int i = 0; i < length; i++) {
        out.add(i == 0 ? '[' : ',');
        value(table.rawget(i + 1), depth);
      }
      out.add(']');
      return;
    }
    out.add('{');
    String separator = "";
    for (Varargs entry = table.next(NIL); !entry.isnil(1); entry = table.next(entry.arg1())) {
      out.add(separator);
      separator = ",";
      key(entry.arg1());
      value(entry.arg(2), depth);
    }
    out.add('}');
  }

  private void key(LuaValue key) {
    if (key instanceof LuaString text) {
      string(Strings.bytes(text));
    } else if (key instanceof LuaNumber) {
      out.add('"');
      number(key.todouble());
      out.add('"');
    } else {
      throw cannot(key, "table key must be a number or string");
    }
    out.add(':');
  }

  /** The largest key if the table is an array, or else zero. */
  private int arrayLength(Table table) {
    int largest = 0;
    long count = 0;
    for (LuaValue key = table.next(NIL).arg1(); !key.isnil(); key = table.next(key).arg1()) {
      if (!(key instanceof LuaInteger index) || index.v < 1) {
        return 0;
      }
      largest = Math.max(largest, index.v);
      count++;
    }
    boolean sparse =
        settings.sparseRatio > 0
            && largest > count * settings.sparseRatio
            && largest > settings.sparseSafeSize;
    if (sparse && !settings.sparseAsObject) {
      throw cannot(table, "excessively sparse array");
    }
    return sparse ? 0 : largest;
  }

  private void number(double value) {
    if (!Double.isFinite(value) && !settings.encodeInvalidNumbers) {
      throw in.error("Cannot serialise number: must not be NaN or Inf");
    }
    out.add(Numerals.text(value, settings.precision, in.budget));
  }

  private void string(byte[] text) {
    in.budget.scan(text.length);
    out.add('"');
    int copied = 0;
    for (int i = 0; i < text.length; i++) {
      int character = text[i] & 0xff;
      if (character < ' '
          || character == '"'
          || character == '\\'
          || character == '/'
          || character == 0x7f) {
        in.budget.spend(4);
        int known = ESCAPED.indexOf(character);
        out.add(text, copied, i).add('\\');
        if (known >= 0) {
          out.add(ESCAPES.charAt(known));
        } else {
          out.add("u00").add(HexFormat.of().toHexDigits(text[i]));
        }
        copied = i + 1;
      }
    }
    out.add(text, copied, text.length).add('"');
  }

  private Failure cannot(LuaValue value, String reason) {
    return in.error("Cannot serialise " + value.typename() + ": " + reason);
  }
}
