package dev.curia.redis.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.base.Decimals;
import dev.curia.redis.budget.Budget;
import dev.curia.redis.budget.Cost;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.regex.Pattern;

/** Numbers as Redis reads and prints them, with the same result on every JDK. */
public final class Numbers {
  public static final String NOT_AN_INTEGER = "ERR value is not an integer or out of range";
  public static final String NOT_A_FLOAT = "ERR value is not a valid float";

  private static final Pattern DECIMAL =
      Pattern.compile("[+-]?+(\\d++\\.?+\\d*+|\\.\\d++)([eE][+-]?+\\d{1,8}+)?+");
  private static final Pattern HEXADECIMAL = Pattern.compile("(?i)[+-]?0x\\p{XDigit}{1,200}");
  private static final Pattern INFINITY = Pattern.compile("(?i)[+-]?inf(inity)?");
  private static final int MAX_FLOAT_BYTES = 5120;

  /** The range and the printed decimals of C's long double, in which Redis adds floats. */
  private static final int MAX_SUM_EXPONENT = 4932;

  private static final int SUM_DECIMALS = 17;

  private Numbers() {}

  /** Reads an integer in its one canonical form, or throws this error. */
  public static long parseLong(byte[] array, int offset, int length, String error) {
    boolean negative = length > 1 && array[offset] == '-';
    int first = negative ? offset + 1 : offset;
    if (length == 0 || (array[first] == '0' && length > 1)) {
      throw new ErrorReply(error);
    }
    long negated = 0;
    for (int i = first; i < offset + length; i++) {
      int digit = array[i] - '0';
      if (digit < 0 || digit > 9 || negated < (Long.MIN_VALUE + digit) / 10) {
        throw new ErrorReply(error);
      }
      negated = negated * 10 - digit;
    }
    if (!negative && negated == Long.MIN_VALUE) {
      throw new ErrorReply(error);
    }
    return negative ? negated : -negated;
  }

  /** Reads a decimal number, a hexadecimal integer or an infinity, or throws this error. */
  public static double parseDouble(byte[] array, int offset, int length, String error) {
    long whole = 0;
    int digits = 0;
    while (digits < Math.min(length, 15) && isDigit(array[offset + digits])) {
      whole = whole * 10 + (array[offset + digits++] - '0');
    }
    if (digits == length && length > 0) {
      return (double) whole;
    }
    String text = floatText(array, offset, length, error);
    if (!DECIMAL.matcher(text).matches()) {
      if (HEXADECIMAL.matcher(text).matches()) {
        return Double.parseDouble(text + "p0");
      }
      if (INFINITY.matcher(text).matches()) {
        return text.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
      }
      throw new ErrorReply(error);
    }
    double value = Double.parseDouble(text);
    if (Double.isInfinite(value) || (value == 0 && new BigDecimal(text).signum() != 0)) {
      throw new ErrorReply(error);
    }
    return value;
  }

  private static boolean isDigit(byte character) {
    return character >= '0' && character <= '9';
  }

  private static String floatText(byte[] array, int offset, int length, String error) {
    if (length > MAX_FLOAT_BYTES) {
      throw new ErrorReply(error);
    }
    return new String(array, offset, length, ISO_8859_1);
  }

  /** What it may cost to read a float of this length, which is quadratic in a long one. */
  public static long parseCost(int length) {
    long digits = Math.min(length, MAX_FLOAT_BYTES);
    return 24 * digits + digits * digits / 64 + (digits > 15 ? Cost.MICROSECOND / 2 : 0);
  }

  /** Reads a term of {@link #sum}, or throws this error. */
  public static BigDecimal parseTerm(byte[] array, int offset, int length, String error) {
    String text = floatText(array, offset, length, error);
    if (!DECIMAL.matcher(text).matches()) {
      throw INFINITY.matcher(text).matches() ? infiniteSum() : new ErrorReply(error);
    }
    BigDecimal term = new BigDecimal(text);
    if (term.signum() == 0) {
      return BigDecimal.ZERO;
    }
    if (Math.abs(Decimals.exponent(term)) > MAX_SUM_EXPONENT) {
      throw new ErrorReply(error);
    }
    return term;
  }

  /** The result of INCRBYFLOAT. */
  public static byte[] sum(BigDecimal first, BigDecimal second, Budget budget) {
    int digits =
        first.precision() + Math.abs(first.scale()) + second.precision() + Math.abs(second.scale());
    budget.spend(Cost.MICROSECOND + 4 * parseCost(digits));
    BigDecimal sum = first.add(second).setScale(SUM_DECIMALS, RoundingMode.HALF_EVEN);
    if (Decimals.exponent(sum) > MAX_SUM_EXPONENT) {
      throw infiniteSum();
    }
    String text = sum.toPlainString();
    int end = text.length();
    while (text.charAt(end - 1) == '0') {
      end--;
    }
    return text.substring(0, text.charAt(end - 1) == '.' ? end - 1 : end).getBytes(ISO_8859_1);
  }

  /** The result of INCRBY. */
  public static long sum(long first, long second) {
    try {
      return Math.addExact(first, second);
    } catch (ArithmeticException overflow) {
      throw new ErrorReply("ERR increment or decrement would overflow");
    }
  }

  private static ErrorReply infiniteSum() {
    return new ErrorReply("ERR increment would produce NaN or Infinity");
  }

  public static byte[] toBytes(long value) {
    byte[] digits = new byte[20];
    return Arrays.copyOfRange(digits, formatBackward(value, digits, digits.length), digits.length);
  }

  /** Writes a number so that it ends at {@code end}, and returns where it starts. */
  static int formatBackward(long value, byte[] target, int end) {
    int start = end;
    long rest = value;
    do {
      target[--start] = (byte) ('0' + Math.abs(rest % 10));
      rest /= 10;
    } while (rest != 0);
    if (value < 0) {
      target[--start] = '-';
    }
    return start;
  }
}
