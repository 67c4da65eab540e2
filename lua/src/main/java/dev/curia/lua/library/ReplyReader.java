package dev.curia.lua.library;

import static org.luaj.vm2.LuaValue.NIL;

import dev.curia.lua.vm.Interpreter;
import dev.curia.lua.vm.Numerals;
import dev.curia.lua.vm.ScriptBudget;
import dev.curia.lua.vm.Table;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;

/** Turns a command's encoded reply into Lua values, by Redis's rules. */
final class ReplyReader {
  private final Interpreter interpreter;
  private final ScriptBudget budget;
  private final byte[] reply;
  private int offset;

  ReplyReader(Interpreter interpreter, byte[] reply) {
    this.interpreter = interpreter;
    this.budget = interpreter.budget;
    this.reply = reply;
  }

  LuaValue read() {
    budget.spend(10);
    byte type = reply[offset];
    int start = offset + 1;
    int end = start;
    while (reply[end] != '\r') {
      end++;
    }
    offset = end + 2;
    return switch (type) {
      case '+' -> field(ReplyWriter.OK, budget.string(reply, start, end));
      case '-' -> field(ReplyWriter.ERR, budget.string(reply, start, end));
      case '(' -> field(ReplyWriter.BIG_NUMBER, budget.string(reply, start, end));
      case ',' -> field(ReplyWriter.DOUBLE, Numerals.parse(reply, start, end, budget));
      case '#' -> LuaValue.valueOf(reply[start] == 't');
      case '_' -> NIL;
      case ':' -> Numerals.parse(reply, start, end, budget);
      default -> sized(type, Numerals.parse(reply, start, end, budget).toint());
    };
  }

  private LuaValue sized(byte type, int size) {
    if (size < 0) {
      return LuaValue.FALSE;
    }
    int start = offset;
    if (type == '$') {
      offset += size + 2;
      return budget.string(reply, start, start + size);
    }
    Table table = new Table(interpreter);
    if (type == '=') {
      offset += size + 2;
      table.rawset(ReplyWriter.FORMAT, budget.string(reply, start, start + 3));
      table.rawset(ReplyWriter.STRING, budget.string(reply, start + 4, start + size));
      return field(ReplyWriter.VERBATIM, table);
    }
    for (int i = 1; i <= size; i++) {
      switch (type) {
        case '%' -> table.rawset(read(), read());
        case '~' -> table.rawset(read(), LuaValue.TRUE);
        default -> table.rawset(i, read());
      }
    }
    return type == '%'
        ? field(ReplyWriter.MAP, table)
        : type == '~' ? field(ReplyWriter.SET, table) : table;
  }

  private Table field(LuaString name, LuaValue value) {
    Table table = new Table(interpreter);
    table.rawset(name, value);
    return table;
  }
}
