package dev.curia.lua.library;

import dev.curia.lua.vm.Arguments;
import dev.curia.lua.vm.Table;
import java.util.HexFormat;
import java.util.function.IntBinaryOperator;
import org.luaj.vm2.LuaValue;

/** The {@code bit} library: operations on 32-bit integers. */
public final class BitLibrary {
  /** Adding this rounds a double, and leaves it modulo 2^32 in the low bits. */
  private static final double ROUNDER = 0x1.8p52;

  private BitLibrary() {}

  public static void define(Table bit) {
    bit.define("tobit", in -> LuaValue.valueOf(bits(in, 1)));
    bit.define("bnot", in -> LuaValue.valueOf(~bits(in, 1)));
    bit.define("bswap", in -> LuaValue.valueOf(Integer.reverseBytes(bits(in, 1))));
    bit.define("band", in -> fold(in, (left, right) -> left & right));
    bit.define("bor", in -> fold(in, (left, right) -> left | right));
    bit.define("bxor", in -> fold(in, (left, right) -> left ^ right));
    bit.define("lshift", in -> LuaValue.valueOf(bits(in, 1) << bits(in, 2)));
    bit.define("rshift", in -> LuaValue.valueOf(bits(in, 1) >>> bits(in, 2)));
    bit.define("arshift", in -> LuaValue.valueOf(bits(in, 1) >> bits(in, 2)));
    bit.define("rol", in -> LuaValue.valueOf(Integer.rotateLeft(bits(in, 1), bits(in, 2))));
    bit.define("ror", in -> LuaValue.valueOf(Integer.rotateRight(bits(in, 1), bits(in, 2))));
    bit.define("tohex", BitLibrary::toHex);
  }

  private static int bits(Arguments in, int index) {
    return (int) Double.doubleToLongBits(in.number(index) + ROUNDER);
  }

  private static LuaValue fold(Arguments in, IntBinaryOperator operation) {
    int result = bits(in, 1);
    for (int i = 2; i <= in.count(); i++) {
      result = operation.applyAsInt(result, bits(in, i));
    }
    return LuaValue.valueOf(result);
  }

  private static LuaValue toHex(Arguments in) {
    long digits = in.count() < 2 ? 8 : bits(in, 2);
    HexFormat hex = digits < 0 ? HexFormat.of().withUpperCase() : HexFormat.of();
    return in.budget.string(hex.toHexDigits(bits(in, 1), (int) Math.min(8, Math.abs(digits))));
  }
}
