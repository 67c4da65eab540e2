package dev.curia.lua.library;

import static org.luaj.vm2.LuaValue.NIL;
import static org.luaj.vm2.LuaValue.NONE;

import dev.curia.lua.vm.Arguments;
import dev.curia.lua.vm.Builtin;
import dev.curia.lua.vm.Closure;
import dev.curia.lua.vm.Numerals;
import dev.curia.lua.vm.Routine;
import dev.curia.lua.vm.ScriptBudget;
import dev.curia.lua.vm.Strings;
import dev.curia.lua.vm.Table;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** Lua 5.1's {@code string}, in the C locale. */
public final class StringLibrary {
  private StringLibrary() {}

  public static void define(Table string) {
    string.define("len", in -> LuaValue.valueOf(in.string(1).m_length));
    string.define("sub", StringLibrary::substring);
    string.define("upper", in -> map(in, c -> Strings.isLetter(c) ? c & ~0x20 : c));
    string.define("lower", in -> map(in, c -> Strings.isLetter(c) ? c | 0x20 : c));
    string.define("reverse", StringLibrary::reverse);
    string.define("rep", StringLibrary::repeat);
    string.define("byte", StringLibrary::codes);
    string.define("char", StringLibrary::characters);
    string.define("format", in -> new Format(in).apply());
    string.define("find", in -> search(in, true));
    string.define("match", in -> search(in, false));
    string.define("gmatch", StringLibrary::matches);
    string.define("gfind", StringLibrary::matches);
    string.define("gsub", StringLibrary::substitute);
    string.define("dump", StringLibrary::dump);
  }

  /** Turns a position that may count from the end into one that counts from 1. */
  private static int absolute(int position, int length) {
    return position >= 0 ? position : Math.max(0, length + position + 1);
  }

  private static LuaValue substring(Arguments in) {
    byte[] text = in.bytes(1);
    int from = Math.max(1, absolute(in.integer(2), text.length)) - 1;
    int to = Math.min(text.length, absolute(in.integer(3, -1), text.length));
    return from >= to ? LuaValue.EMPTYSTRING : in.budget.string(text, from, to);
  }

  private static LuaValue map(Arguments in, IntUnaryOperator change) {
    byte[] text = in.bytes(1);
    return build(in, text.length, i -> change.applyAsInt(text[i]));
  }

  private static LuaValue reverse(Arguments in) {
    byte[] text = in.bytes(1);
    return build(in, text.length, i -> text[text.length - 1 - i]);
  }

  private static LuaValue characters(Arguments in) {
    return build(
        in,
        in.count(),
        i -> {
          int code = in.integer(i + 1);
          if (code < 0 || code > 0xff) {
            throw in.bad(i + 1, "invalid value");
          }
          return code;
        });
  }

  private static LuaValue build(Arguments in, int length, IntUnaryOperator byteAt) {
    in.budget.allocate(ScriptBudget.OBJECT_BYTES + (long) length);
    in.budget.spend(4L + length);
    byte[] result = new byte[length];
    for (int i = 0; i < length; i++) {
      result[i] = (byte) byteAt.applyAsInt(i);
    }
    return LuaString.valueUsing(result);
  }

  private static LuaValue repeat(Arguments in) {
    byte[] text = in.bytes(1);
    long length = (long) text.length * in.integer(2);
    if (length <= 0) {
      return LuaValue.EMPTYSTRING;
    }
    in.budget.allocate(ScriptBudget.OBJECT_BYTES + length);
    in.budget.spend(10);
    byte[] result = Arrays.copyOf(text, (int) length);
    for (int filled = text.length; filled < result.length; filled *= 2) {
      System.arraycopy(result, 0, result, filled, Math.min(filled, result.length - filled));
    }
    return LuaString.valueUsing(result);
  }

  private static Varargs codes(Arguments in) {
    LuaString text = in.string(1);
    int first = absolute(in.integer(2, 1), text.m_length);
    int to = Math.min(text.m_length, absolute(in.integer(3, first), text.m_length));
    int from = Math.max(first, 1) - 1;
    if (to - from >= BaseLibrary.MAX_RESULTS) {
      throw in.error("stack overflow (string slice too long)");
    }
    LuaValue[] codes = new LuaValue[Math.max(0, to - from)];
    in.budget.spend(codes.length);
    Arrays.setAll(codes, i -> LuaValue.valueOf(text.luaByte(from + i)));
    return LuaValue.varargsOf(codes);
  }

  private static Varargs search(Arguments in, boolean wantPosition) {
    byte[] text = in.bytes(1);
    byte[] pattern = in.bytes(2);
    int from = Math.min(text.length, Math.max(1, absolute(in.integer(3, 1), text.length)) - 1);
    if (wantPosition && (in.get(4).toboolean() || Matcher.isPlain(pattern, in.budget))) {
      return findPlain(text, pattern, from, in.budget);
    }
    Matcher matcher = new Matcher(in, text, pattern, true);
    if (!matcher.find(from)) {
      return NIL;
    }
    return wantPosition
        ? LuaValue.varargsOf(
            LuaValue.valueOf(matcher.start() + 1),
            LuaValue.valueOf(matcher.end()),
            matcher.captures(false))
        : matcher.captures(true);
  }

  private static Varargs findPlain(byte[] text, byte[] wanted, int from, ScriptBudget budget) {
    for (int start = from; start <= text.length - wanted.length; start++) {
      budget.spend(start % 4 == 0 ? 1 : 0);
      if (wanted.length == 0 || text[start] == wanted[0]) {
        int end = start + wanted.length;
        int difference = Arrays.mismatch(text, start, end, wanted, 0, wanted.length);
        budget.spend(2);
        budget.copy(difference < 0 ? wanted.length : difference);
        if (difference < 0) {
          return LuaValue.varargsOf(LuaValue.valueOf(start + 1), LuaValue.valueOf(end));
        }
      }
    }
    return NIL;
  }

  private static LuaValue matches(Arguments in) {
    LuaString text = in.string(1);
    LuaString pattern = in.string(2);
    int[] from = {0};
    Builtin.Body next =
        call -> {
          Matcher matcher = new Matcher(call, Strings.bytes(text), Strings.bytes(pattern), false);
          if (!matcher.find(from[0])) {
            return NONE;
          }
          from[0] = Math.max(matcher.end(), matcher.start() + 1);
          return matcher.captures(true);
        };
    return new Builtin(in.interpreter, "gmatch", next, text, pattern);
  }

  private static Varargs substitute(Arguments in) {
    byte[] text = in.bytes(1);
    Matcher matcher = new Matcher(in, text, in.bytes(2), true);
    LuaValue replacement = in.get(3).isstring() ? in.string(3) : in.get(3);
    int limit = in.integer(4, Integer.MAX_VALUE);
    if (!(replacement.isstring()
        || replacement instanceof Table
        || replacement instanceof Routine)) {
      throw in.bad(3, "string/function/table expected");
    }
    ByteBuilder result = new ByteBuilder(in.budget);
    int copied = 0;
    int from = 0;
    int count = 0;
    while (count < limit && (count == 0 || !matcher.anchored()) && matcher.find(from)) {
      count++;
      result.add(text, copied, matcher.start());
      if (replacement instanceof LuaString template) {
        expand(in, Strings.bytes(template), matcher, text, result);
      } else {
        replace(in, replacement, matcher, text, result);
      }
      copied = matcher.end();
      from = Math.max(matcher.end(), matcher.start() + 1);
    }
    result.add(text, copied, text.length);
    return LuaValue.varargsOf(result.toLuaString(), LuaValue.valueOf(count));
  }

  private static void expand(
      Arguments in, byte[] template, Matcher matcher, byte[] text, ByteBuilder result) {
    in.budget.spend(template.length);
    for (int i = 0; i < template.length; i++) {
      boolean escaped = template[i] == '%';
      int character = !escaped ? template[i] : ++i < template.length ? template[i] : 0;
      if (!escaped || !Strings.isDigit(character)) {
        result.add(character);
      } else if (character == '0') {
        result.add(text, matcher.start(), matcher.end());
      } else {
        result.add(Numerals.toString(matcher.capture(character - '1'), in.budget));
      }
    }
  }

  private static void replace(
      Arguments in, LuaValue source, Matcher matcher, byte[] text, ByteBuilder result) {
    LuaValue value =
        source instanceof Table
            ? source.get(matcher.capture(0))
            : source.invoke(matcher.captures(true)).arg1();
    if (!value.toboolean()) {
      result.add(text, matcher.start(), matcher.end());
    } else if (value.isstring()) {
      result.add(Numerals.toString(value, in.budget));
    } else {
      throw in.error("invalid replacement value (a " + value.typename() + ")");
    }
  }

  /** As in Redis, nothing can load the result. */
  private static LuaValue dump(Arguments in) {
    if (!(in.function(1) instanceof Closure closure)) {
      throw in.error("unable to dump given function");
    }
    ByteBuilder bytecode = new ByteBuilder(in.budget).add("\033Lua");
    in.budget.spend(closure.code.instructions.length);
    for (int instruction : closure.code.instructions) {
      bytecode.add(instruction, Integer.BYTES, false);
    }
    return bytecode.toLuaString();
  }
}
