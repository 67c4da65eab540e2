package dev.curia.lua.library;

import static org.luaj.vm2.LuaValue.NIL;

import dev.curia.lua.vm.Arguments;
import dev.curia.lua.vm.CallFrame;
import dev.curia.lua.vm.Numerals;
import dev.curia.lua.vm.Strings;
import dev.curia.lua.vm.Table;
import java.util.ArrayList;
import java.util.List;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** The {@code struct} library, with the sizes of a 64-bit little-endian machine. */
public final class StructLibrary {
  private static final int MAX_INTEGER_BYTES = 32;

  private final Arguments in;
  private final byte[] format;
  private int offset;
  private boolean bigEndian;
  private int alignment = 1;
  private char option;
  private int size;

  private StructLibrary(Arguments in) {
    this.in = in;
    format = in.bytes(1);
    in.budget.spend(4L * format.length);
  }

  public static void define(Table struct) {
    struct.define("pack", in -> new StructLibrary(in).pack());
    struct.define("unpack", in -> new StructLibrary(in).unpack());
    struct.define("size", in -> new StructLibrary(in).totalSize());
  }

  private LuaValue pack() {
    ByteBuilder out = new ByteBuilder(in.budget);
    int argument = 2;
    while (nextField()) {
      out.add(0, padding(out.size()), false);
      switch (option) {
        case 'x' -> out.add(0);
        case 'f' -> out.add(Float.floatToIntBits((float) in.number(argument++)), size, bigEndian);
        case 'd' -> out.add(Double.doubleToLongBits(in.number(argument++)), size, bigEndian);
        case 'c', 's' -> {
          byte[] text = in.bytes(argument++);
          if (text.length < size) {
            throw in.bad(argument, "string too short");
          }
          out.add(text, 0, size == 0 ? text.length : size).add(0, option == 's' ? 1 : 0, false);
        }
        default -> out.add(Numerals.truncateUnsigned(in.number(argument++)), size, bigEndian);
      }
    }
    return out.toLuaString();
  }

  private Varargs unpack() {
    byte[] data = in.bytes(2);
    int position = in.integer(3, 1) - 1;
    if (position < 0) {
      throw in.bad(3, "offset must be 1 or greater");
    }
    List<LuaValue> values = new ArrayList<>();
    while (nextField()) {
      long start = (long) position + padding(position);
      if (option == 'c' && size == 0) {
        size = takeSize(values);
      }
      if (size < 0 || start + size > data.length) {
        throw in.bad(2, "data string too short");
      } else if (values.size() >= BaseLibrary.MAX_RESULTS) {
        throw in.error("stack overflow (too many results)");
      }
      position = (int) start;
      if (option != 'x') {
        values.add(read(data, position));
      }
      position += size;
    }
    values.add(LuaValue.valueOf(position + 1));
    return LuaValue.varargsOf(values.toArray(CallFrame.EMPTY));
  }

  private int takeSize(List<LuaValue> values) {
    LuaValue previous =
        values.isEmpty() ? NIL : Numerals.toNumber(values.remove(values.size() - 1), in.budget);
    if (previous.isnil()) {
      throw in.error("format 'c0' needs a previous size");
    }
    return (int) previous.todouble();
  }

  private LuaValue read(byte[] data, int position) {
    if (option == 'c') {
      return in.budget.string(data, position, position + size);
    } else if (option == 's') {
      while (position + size < data.length && data[position + size] != 0) {
        size++;
      }
      in.budget.scan(size);
      if (position + size == data.length) {
        throw in.error("unfinished string in data");
      }
      return in.budget.string(data, position, position + size++);
    }
    long bits = Numerals.read(data, position, size, bigEndian);
    if (option == 'f' || option == 'd') {
      return LuaValue.valueOf(
          option == 'f' ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits));
    }
    return LuaValue.valueOf(
        option < 'a' ? Numerals.unsigned(bits) : (double) Numerals.extendSign(bits, size));
  }

  private LuaValue totalSize() {
    long total = 0;
    while (nextField()) {
      if (option == 's' || (option == 'c' && size == 0)) {
        throw in.bad(1, "option '" + (option == 's' ? "s" : "c0") + "' has no fixed size");
      }
      total += padding((int) total) + (long) size;
    }
    return LuaValue.valueOf((double) total);
  }

  /** Moves to the next option that stands for data. */
  private boolean nextField() {
    while (offset < format.length) {
      option = (char) (format[offset++] & 0xff);
      switch (option) {
        case ' ' -> {}
        case '>', '<' -> bigEndian = option == '>';
        case '!' -> {
          alignment = number(Long.BYTES);
          if (Integer.bitCount(alignment) != 1) {
            throw in.error("alignment " + alignment + " is not a power of 2");
          }
        }
        default -> {
          size = fieldSize();
          return true;
        }
      }
    }
    return false;
  }

  private int fieldSize() {
    return switch (option) {
      case 'b', 'B', 'x' -> 1;
      case 'h', 'H' -> 2;
      case 'f' -> 4;
      case 'l', 'L', 'T', 'd' -> 8;
      case 's' -> 0;
      case 'c' -> number(1);
      case 'i', 'I' -> {
        int bytes = number(Integer.BYTES);
        if (bytes > MAX_INTEGER_BYTES) {
          throw in.error(
              "integral size " + bytes + " is larger than limit of " + MAX_INTEGER_BYTES);
        }
        yield bytes;
      }
      default -> throw in.bad(1, "invalid format option '" + option + "'");
    };
  }

  private int number(int fallback) {
    int start = offset;
    long value = 0;
    while (offset < format.length && Strings.isDigit(format[offset])) {
      value = value * 10 + (format[offset++] - '0');
      if (value > Integer.MAX_VALUE) {
        throw in.error("integral size overflow");
      }
    }
    return offset == start ? fallback : (int) value;
  }

  private int padding(int position) {
    int unit = size == 0 || option == 'c' ? 1 : Math.min(size, alignment);
    return (unit - (position & (unit - 1))) & (unit - 1);
  }
}
