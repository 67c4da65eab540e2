package dev.curia.lua.library;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.luaj.vm2.LuaValue.NIL;

import dev.curia.lua.vm.Numerals;
import dev.curia.lua.vm.ScriptBudget;
import dev.curia.lua.vm.Strings;
import dev.curia.lua.vm.Table;
import org.luaj.vm2.LuaNumber;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** Encodes a script's result as a reply, by Redis's rules. It calls no metamethod. */
public final class ReplyWriter {
  static final LuaString OK = Strings.of("ok");
  public static final LuaString ERR = Strings.of("err");
  static final LuaString DOUBLE = Strings.of("double");
  static final LuaString BIG_NUMBER = Strings.of("big_number");
  static final LuaString VERBATIM = Strings.of("verbatim_string");
  static final LuaString FORMAT = Strings.of("format");
  static final LuaString STRING = Strings.of("string");
  static final LuaString MAP = Strings.of("map");
  static final LuaString SET = Strings.of("set");

  private static final int MAX_DEPTH = 500;

  private final ScriptBudget budget;
  private final boolean clientResp3;
  private final boolean scriptResp3;
  private final ByteBuilder out;

  public ReplyWriter(ScriptBudget budget, int clientResp, int scriptResp) {
    this.budget = budget;
    clientResp3 = clientResp == 3;
    scriptResp3 = scriptResp == 3;
    out = new ByteBuilder(budget);
  }

  public static byte[] error(String message) {
    return ("-" + oneLine(message) + "\r\n").getBytes(ISO_8859_1);
  }

  public byte[] write(LuaValue result) {
    value(result, 0);
    return out.toBytes();
  }

  private void value(LuaValue value, int depth) {
    budget.spend(8);
    if (depth > MAX_DEPTH) {
      line('-', "ERR reached lua stack limit");
    } else if (value instanceof LuaString text) {
      bulk(text);
    } else if (value instanceof LuaNumber) {
      header(':', Numerals.truncate(value.todouble()));
    } else if (value instanceof Table table) {
      if (!scalar(table)) {
        aggregate(table, depth + 1);
      }
    } else if (value.isboolean() && scriptResp3 && clientResp3) {
      line('#', value.toboolean() ? "t" : "f");
    } else if (value.isboolean() && (scriptResp3 || value.toboolean())) {
      header(':', value.toboolean() ? 1 : 0);
    } else {
      out.add(clientResp3 ? "_\r\n" : "$-1\r\n");
    }
  }

  /** Writes a table that stands for one value, such as {ok = "fine"}, if it is one. */
  private boolean scalar(Table table) {
    if (table.rawget(ERR) instanceof LuaString error) {
      line('-', oneLine(error));
    } else if (table.rawget(OK) instanceof LuaString status) {
      line('+', oneLine(status));
    } else if (table.rawget(DOUBLE) instanceof LuaNumber number) {
      lineOrBulk(',', RedisLibrary.digits(number.todouble(), budget));
    } else if (table.rawget(BIG_NUMBER) instanceof LuaString digits) {
      lineOrBulk('(', oneLine(digits));
    } else if (table.rawget(VERBATIM) instanceof Table verbatim
        && verbatim.rawget(FORMAT) instanceof LuaString format
        && verbatim.rawget(STRING) instanceof LuaString text) {
      verbatim(format, text);
    } else {
      return false;
    }
    return true;
  }

  private void aggregate(Table table, int depth) {
    if (table.rawget(MAP) instanceof Table map) {
      header(clientResp3 ? '%' : '*', (clientResp3 ? 1 : 2) * keyCount(map));
      for (Varargs entry = map.next(NIL); !entry.isnil(1); entry = map.next(entry.arg1())) {
        value(entry.arg1(), depth);
        value(entry.arg(2), depth);
      }
    } else if (table.rawget(SET) instanceof Table set) {
      header(clientResp3 ? '~' : '*', keyCount(set));
      for (LuaValue key = set.next(NIL).arg1(); !key.isnil(); key = set.next(key).arg1()) {
        value(key, depth);
      }
    } else {
      int count = 0;
      while (!table.rawget(count + 1).isnil()) {
        count++;
      }
      budget.spend(count);
      header('*', count);
      for (int i = 1; i <= count; i++) {
        value(table.rawget(i), depth);
      }
    }
  }

  private static long keyCount(Table table) {
    long count = 0;
    for (LuaValue key = table.next(NIL).arg1(); !key.isnil(); key = table.next(key).arg1()) {
      count++;
    }
    return count;
  }

  private void verbatim(LuaString format, LuaString text) {
    if (!clientResp3) {
      bulk(text);
      return;
    }
    header('=', text.m_length + 4L);
    for (int i = 0; i < 3; i++) {
      out.add(i < format.m_length ? format.luaByte(i) : ' ');
    }
    out.add(':').add(text).add('\r').add('\n');
  }

  private void lineOrBulk(char type, String text) {
    if (clientResp3) {
      line(type, text);
    } else {
      bulk(Strings.of(text));
    }
  }

  private void bulk(LuaString text) {
    header('$', text.m_length);
    out.add(text).add('\r').add('\n');
  }

  private void header(char type, long number) {
    line(type, Long.toString(number));
  }

  private void line(char type, String text) {
    out.add(type).add(text).add('\r').add('\n');
  }

  private String oneLine(LuaString text) {
    budget.scan(text.m_length);
    return oneLine(Strings.text(text));
  }

  private static String oneLine(String text) {
    return text.replace('\r', ' ').replace('\n', ' ');
  }
}
