package dev.curia.lua.vm;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.luaj.vm2.LuaValue.NIL;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.regex.Pattern;
import org.luaj.vm2.LuaNumber;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;

/** Converts between numbers and strings as C does for Lua 5.1, with the same result on any JDK. */
public final class Numerals {
  private static final int LUA_DIGITS = 14;
  private static final double FIRST_WITH_EXPONENT = 1e14;
  private static final int EXACT_DIGITS = 15;
  private static final Pattern DECIMAL =
      Pattern.compile("[+-]?+(\\d++\\.?+\\d*+|\\.\\d++)(e[+-]?+\\d++)?+");
  private static final Pattern HEXADECIMAL =
      Pattern.compile("[+-]?+0x([0-9a-f]++\\.?+[0-9a-f]*+|\\.[0-9a-f]++)(p[+-]?+\\d++)?+");

  private Numerals() {}

  /** The number that a value stands for, or nil. */
  public static LuaValue toNumber(LuaValue value, ScriptBudget budget) {
    if (value instanceof LuaString string) {
      return parse(Strings.bytes(string), 0, string.m_length, budget);
    }
    return value instanceof LuaNumber ? value : NIL;
  }

  public static LuaValue parse(byte[] bytes, int from, int to, ScriptBudget budget) {
    budget.spend(2 + (to - from) / 2);
    int start = from;
    int end = to;
    while (start < end && Strings.isSpace(bytes[start])) {
      start++;
    }
    while (start < end && Strings.isSpace(bytes[end - 1])) {
      end--;
    }
    int firstDigit = start < end && bytes[start] == '-' ? start + 1 : start;
    int i = firstDigit;
    long whole = 0;
    while (i < end && i - firstDigit < EXACT_DIGITS && Strings.isDigit(bytes[i])) {
      whole = whole * 10 + (bytes[i++] - '0');
    }
    if (i == end && i > firstDigit) {
      return LuaValue.valueOf((double) (firstDigit > start ? -whole : whole));
    }
    budget.spend(50 + 8L * (end - start));
    return parse(
        new String(bytes, start, end - start, ISO_8859_1).toLowerCase(Locale.ROOT), budget);
  }

  private static LuaValue parse(String text, ScriptBudget budget) {
    if (DECIMAL.matcher(text).matches()) {
      double value = Double.parseDouble(text);
      budget.spend(Math.abs(Math.getExponent(value == 0 ? 1 : value)) / 4);
      return LuaValue.valueOf(value);
    } else if (HEXADECIMAL.matcher(text).matches()) {
      budget.spend(200);
      return LuaValue.valueOf(Double.parseDouble(text.contains("p") ? text : text + "p0"));
    }
    return switch (text) {
      case "inf", "+inf", "infinity", "+infinity" -> LuaValue.valueOf(Double.POSITIVE_INFINITY);
      case "-inf", "-infinity" -> LuaValue.valueOf(Double.NEGATIVE_INFINITY);
      case "nan", "+nan", "-nan" -> LuaValue.valueOf(Double.NaN);
      default -> NIL;
    };
  }

  /** A string or a number as a string. */
  public static LuaString toString(LuaValue value, ScriptBudget budget) {
    return value instanceof LuaString string
        ? string
        : budget.string(text(value.todouble(), budget));
  }

  public static String text(double value, ScriptBudget budget) {
    return text(value, LUA_DIGITS, budget);
  }

  public static String text(double value, int digits, ScriptBudget budget) {
    if (value == Math.rint(value) && Math.abs(value) < FIRST_WITH_EXPONENT) {
      budget.spend(4);
      String whole = Long.toString((long) value);
      if (whole.length() <= digits) {
        return whole;
      }
    }
    return format(value, 'g', digits, false, budget);
  }

  /** Reads an integer of this many bytes, of which the low eight count. */
  public static long read(byte[] bytes, int offset, int count, boolean bigEndian) {
    long value = 0;
    for (int i = 0; i < count; i++) {
      value = (value << 8) | (bytes[offset + (bigEndian ? i : count - 1 - i)] & 0xff);
    }
    return value;
  }

  public static long extendSign(long value, int bytes) {
    int unused = Math.max(0, Long.SIZE - 8 * bytes);
    return value << unused >> unused;
  }

  public static double unsigned(long value) {
    return value >= 0 ? (double) value : 2.0 * (double) ((value >>> 1) | (value & 1));
  }

  public static long truncateUnsigned(double value) {
    return truncate(value >= 0x1p63 ? value - 0x1p64 : value);
  }

  /** What C's conversion to a 64-bit integer gives on x86, where Redis mostly runs. */
  public static long truncate(double value) {
    return Math.abs(value) < 0x1p63 ? (long) value : Long.MIN_VALUE;
  }

  /** Charges for printing a double exactly, which takes longer the further it is from one. */
  public static void chargeDigits(double value, int precision, ScriptBudget budget) {
    budget.spend(150 + 4L * precision + 3L * Math.abs(Math.getExponent(value == 0 ? 1 : value)));
  }

  /** The conversions e, f and g of printf. {@code alternate} is its flag "#". */
  public static String format(
      double value, char conversion, int precision, boolean alternate, ScriptBudget budget) {
    if (!Double.isFinite(value)) {
      // Processors disagree on the sign of a NaN, so none is shown.
      return Double.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
    }
    chargeDigits(value, precision, budget);
    BigDecimal exact = new BigDecimal(Math.abs(value));
    String sign = value < 0 ? "-" : "";
    if (conversion == 'f') {
      return sign + digits(exact, precision, alternate, false);
    }
    int significant = conversion == 'e' ? precision + 1 : Math.max(precision, 1);
    BigDecimal rounded = exact.round(new MathContext(significant, RoundingMode.HALF_EVEN));
    int exponent = rounded.precision() - rounded.scale() - 1;
    boolean trim = conversion == 'g' && !alternate;
    if (conversion == 'g' && exponent >= -4 && exponent < significant) {
      return sign + digits(rounded, significant - 1 - exponent, alternate, trim);
    }
    return sign
        + digits(rounded.scaleByPowerOfTen(-exponent), significant - 1, alternate, trim)
        + (exponent < 0 ? "e-" : "e+")
        + (Math.abs(exponent) < 10 ? "0" : "")
        + Math.abs(exponent);
  }

  private static String digits(BigDecimal value, int decimals, boolean keepPoint, boolean trim) {
    String text = value.setScale(decimals, RoundingMode.HALF_EVEN).toPlainString();
    if (decimals == 0) {
      return keepPoint ? text + "." : text;
    }
    int end = text.length();
    while (trim && text.charAt(end - 1) == '0') {
      end--;
    }
    return text.substring(0, text.charAt(end - 1) == '.' ? end - 1 : end);
  }
}
