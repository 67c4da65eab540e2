package dev.curia.base;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;

/** Prints doubles as Redis does, with the same result on any JDK. */
public final class Decimals {
  /** Whole numbers below this are exact as doubles. */
  private static final double EXACT = 1e15;

  private Decimals() {}

  /** The power of ten of the first digit. */
  public static int exponent(BigDecimal value) {
    return value.precision() - value.scale() - 1;
  }

  /** Prints few enough digits to read back the same double. Double.toString varies by JDK. */
  public static String format(double value) {
    if (Double.isInfinite(value)) {
      return value > 0 ? "inf" : "-inf";
    }
    if (value == Math.rint(value) && Math.abs(value) < 0x1p62) {
      return Double.compare(value, -0.0) == 0 ? "-0" : Long.toString((long) value);
    }
    BigDecimal decimal = shortest(value).stripTrailingZeros();
    int exponent = exponent(decimal);
    if (decimal.scale() <= 0
        ? decimal.scale() > -8
        : decimal.scale() < 7 || Math.abs(exponent) < 4) {
      return decimal.toPlainString();
    }
    String mantissa = decimal.scaleByPowerOfTen(-exponent).toPlainString();
    return String.format(Locale.ROOT, "%se%+d", mantissa, exponent);
  }

  private static BigDecimal shortest(double value) {
    double power = 10;
    for (int scale = 1; scale <= 15 && Math.abs(value * power) < EXACT; scale++, power *= 10) {
      double scaled = Math.rint(value * power);
      if (scaled / power == value) {
        return BigDecimal.valueOf((long) scaled, scale);
      }
    }
    return isModest(value) ? roundedInLongs(value) : roundedExactly(value);
  }

  /** What it costs to {@link #format} a number. */
  public static long formatCost(double value) {
    if (value == Math.rint(value) && Math.abs(value) < 0x1p62) {
      return 0;
    }
    return isModest(value) ? 250 : 3000 + 12L * Math.abs(Math.getExponent(value));
  }

  private static boolean isModest(double value) {
    return Math.abs(value) > 0.01 && Math.abs(value) < 1e14;
  }

  /**
   * The same as {@link #roundedExactly}, several times faster, since scores are often times with
   * fractions. The value is a whole mantissa over a power of two, so 128 bits hold it when scaled.
   */
  static BigDecimal roundedInLongs(double value) {
    int shift = 52 - Math.getExponent(value);
    long mantissa = (long) Math.scalb(Math.abs(value), shift);
    long power = 1;
    for (int scale = 1; ; scale++) {
      power *= 10;
      long low = mantissa * power;
      long digits = Math.multiplyHigh(mantissa, power) << -shift | low >>> shift;
      long rest = low & ((1L << shift) - 1);
      long half = 1L << (shift - 1);
      boolean up = rest > half || (rest == half && digits % 2 == 1);
      // Within half a unit of the mantissa, it is read back as the same double.
      boolean isNear = 2 * (up ? 2 * half - rest : rest) < power;
      if ((digits >= 100_000_000_000_000L && isNear) || digits >= 10_000_000_000_000_000L) {
        return BigDecimal.valueOf((long) Math.signum(value) * (up ? digits + 1 : digits), scale);
      }
    }
  }

  /** The fewest digits, from 15 to 17, that are read back as the same double. */
  static BigDecimal roundedExactly(double value) {
    BigDecimal exact = new BigDecimal(value);
    for (int digits = 15; digits < 17; digits++) {
      BigDecimal rounded = exact.round(new MathContext(digits, RoundingMode.HALF_EVEN));
      if (rounded.doubleValue() == value) {
        return rounded;
      }
    }
    return exact.round(new MathContext(17, RoundingMode.HALF_EVEN));
  }
}
