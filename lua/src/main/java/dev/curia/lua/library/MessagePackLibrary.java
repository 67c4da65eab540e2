package dev.curia.lua.library;

import static org.luaj.vm2.LuaValue.NIL;

import dev.curia.lua.vm.Arguments;
import dev.curia.lua.vm.CallFrame;
import dev.curia.lua.vm.Numerals;
import dev.curia.lua.vm.ScriptBudget;
import dev.curia.lua.vm.Table;
import java.util.ArrayList;
import java.util.List;
import org.luaj.vm2.LuaInteger;
import org.luaj.vm2.LuaNumber;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** The {@code cmsgpack} library. */
public final class MessagePackLibrary {
  /** Deeper tables are packed as nil, which also ends a cycle. */
  private static final int MAX_PACKED_DEPTH = 16;

  private static final int NIL_TAG = 0xc0;

  private final Arguments in;
  private final byte[] data;
  private int offset;

  private MessagePackLibrary(Arguments in) {
    this.in = in;
    data = in.bytes(1);
  }

  public static void define(Table cmsgpack) {
    cmsgpack.define("pack", MessagePackLibrary::pack);
    cmsgpack.define("unpack", in -> new MessagePackLibrary(in).unpack(0, 0));
    cmsgpack.define("unpack_one", in -> new MessagePackLibrary(in).unpack(1, in.integer(2, 0)));
    cmsgpack.define(
        "unpack_limit", in -> new MessagePackLibrary(in).unpack(in.integer(2), in.integer(3, 0)));
  }

  private static LuaValue pack(Arguments in) {
    if (in.count() == 0) {
      throw in.bad(0, "MessagePack pack needs input.");
    }
    ByteBuilder out = new ByteBuilder(in.budget);
    in.budget.descend(MAX_PACKED_DEPTH * ScriptBudget.NESTING_DEPTH);
    for (int i = 1; i <= in.count(); i++) {
      write(in.get(i), 0, out, in.budget);
    }
    in.budget.ascend(MAX_PACKED_DEPTH * ScriptBudget.NESTING_DEPTH);
    return out.toLuaString();
  }

  private static void write(LuaValue value, int depth, ByteBuilder out, ScriptBudget budget) {
    budget.spend(4);
    switch (value) {
      case LuaString text -> {
        int length = text.m_length;
        if (length < 32) {
          out.add(0xa0 | length);
        } else {
          writeSized(length, 0xd9, unsignedWidth(length), out);
        }
        out.add(text);
      }
      case LuaNumber _ -> writeNumber(value.todouble(), out);
      case Table table when depth < MAX_PACKED_DEPTH -> writeTable(table, depth + 1, out, budget);
      default -> out.add(!value.isboolean() ? NIL_TAG : value.toboolean() ? 0xc3 : 0xc2);
    }
  }

  private static void writeNumber(double value, ByteBuilder out) {
    long whole = Numerals.truncate(value);
    if ((double) whole != value) {
      if ((float) value == value) {
        out.add(0xca).add(Float.floatToIntBits((float) value), Float.BYTES, true);
      } else {
        out.add(0xcb).add(Double.doubleToLongBits(value), Double.BYTES, true);
      }
    } else if (whole >= -32 && whole < 128) {
      out.add((int) whole);
    } else if (whole > 0) {
      writeSized(whole, 0xcc, unsignedWidth(whole), out);
    } else {
      writeSized(whole, 0xd0, unsignedWidth(~whole << 1), out);
    }
  }

  private static void writeTable(Table table, int depth, ByteBuilder out, ScriptBudget budget) {
    int count = 0;
    int largest = 0;
    for (LuaValue key = table.next(NIL).arg1(); !key.isnil(); key = table.next(key).arg1()) {
      largest =
          Math.max(
              largest,
              key instanceof LuaInteger index && index.v > 0 ? index.v : Integer.MAX_VALUE);
      count++;
    }
    boolean array = largest == count;
    if (count < 16) {
      out.add((array ? 0x90 : 0x80) | count);
    } else {
      // These have no one-byte form, so their tags start one lower.
      writeSized(count, array ? 0xdb : 0xdd, Math.max(1, unsignedWidth(count)), out);
    }
    int index = 0;
    for (Varargs entry = table.next(NIL); !entry.isnil(1); entry = table.next(entry.arg1())) {
      if (!array) {
        write(entry.arg1(), depth, out, budget);
      }
      write(array ? table.rawget(++index) : entry.arg(2), depth, out, budget);
    }
  }

  /** The base-2 logarithm of the bytes that a number needs. */
  private static int unsignedWidth(long value) {
    return value >>> 8 == 0 ? 0 : value >>> 16 == 0 ? 1 : value >>> 32 == 0 ? 2 : 3;
  }

  private static void writeSized(long value, int firstTag, int width, ByteBuilder out) {
    out.add(firstTag + width).add(value, 1 << width, true);
  }

  private Varargs unpack(int limit, int start) {
    if (start < 0 || limit < 0) {
      throw in.error(
          "Invalid request to unpack with offset of " + start + " and limit of " + limit + ".");
    } else if (start > data.length) {
      throw in.error("Start offset " + start + " greater than input length " + data.length + ".");
    }
    boolean all = limit == 0 && start == 0;
    List<LuaValue> values = new ArrayList<>();
    offset = start;
    while (offset < data.length && (all || values.size() < limit)) {
      if (values.size() >= BaseLibrary.MAX_RESULTS) {
        throw in.error("stack overflow (too many return values at once)");
      }
      values.add(read());
    }
    if (!all) {
      values.add(0, LuaValue.valueOf(offset == data.length ? -1 : offset));
    }
    return LuaValue.varargsOf(values.toArray(CallFrame.EMPTY));
  }

  private LuaValue read() {
    in.budget.spend(4);
    int tag = (int) unsigned(1);
    if (tag < 0x80 || tag >= 0xe0) {
      return LuaValue.valueOf((byte) tag);
    } else if (tag < NIL_TAG) {
      return tag < 0xa0 ? readTable(tag & 0xf, tag < 0x90) : readString(tag & 0x1f);
    }
    return switch (tag) {
      case NIL_TAG -> NIL;
      case 0xc2, 0xc3 -> LuaValue.valueOf(tag == 0xc3);
      case 0xca -> LuaValue.valueOf(Float.intBitsToFloat((int) unsigned(Float.BYTES)));
      case 0xcb -> LuaValue.valueOf(Double.longBitsToDouble(unsigned(Double.BYTES)));
      case 0xcc, 0xcd, 0xce, 0xcf ->
          LuaValue.valueOf(Numerals.unsigned(unsigned(1 << (tag - 0xcc))));
      case 0xd0, 0xd1, 0xd2, 0xd3 -> {
        int bytes = 1 << (tag - 0xd0);
        yield LuaValue.valueOf((double) Numerals.extendSign(unsigned(bytes), bytes));
      }
      case 0xd9, 0xda, 0xdb -> readString(unsigned(1 << (tag - 0xd9)));
      case 0xdc, 0xdd, 0xde, 0xdf -> readTable(unsigned(tag % 2 == 0 ? 2 : 4), tag >= 0xde);
      default -> throw in.error("Bad data format in input.");
    };
  }

  private Table readTable(long count, boolean map) {
    in.budget.descend(ScriptBudget.NESTING_DEPTH);
    Table table = new Table(in.interpreter);
    for (int i = 1; i <= count; i++) {
      table.rawset(map ? read() : LuaValue.valueOf(i), read());
    }
    in.budget.ascend(ScriptBudget.NESTING_DEPTH);
    return table;
  }

  private LuaString readString(long length) {
    return in.budget.string(data, take(length), offset);
  }

  private long unsigned(int bytes) {
    return Numerals.read(data, take(bytes), bytes, true);
  }

  /** Moves past these bytes, and returns where they start. */
  private int take(long bytes) {
    if (bytes > data.length - offset) {
      throw in.error("Missing bytes in input.");
    }
    offset += (int) bytes;
    return offset - (int) bytes;
  }
}
