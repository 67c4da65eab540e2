package dev.curia.cli.options;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads and writes numbers of bytes. Every unit is a power of 1,024. */
public final class Sizes implements ITypeConverter<Long> {
  private static final String UNITS = "KMGT";
  private static final Pattern FORM =
      Pattern.compile("([0-9]{1,15}(?:\\.[0-9]+)?)\\s*(?:([KMGT])I?)?B?");

  @Override
  public Long convert(String text) {
    Matcher parts = FORM.matcher(text.strip().toUpperCase(Locale.ROOT));
    if (parts.matches()) {
      int power = parts.group(2) == null ? 0 : 1 + UNITS.indexOf(parts.group(2));
      BigDecimal bytes =
          new BigDecimal(parts.group(1)).multiply(BigDecimal.valueOf(1024).pow(power));
      if (bytes.toBigInteger().bitLength() < Long.SIZE) {
        return bytes.longValue();
      }
    }
    throw new TypeConversionException("'" + text + "' is not a size such as 100, 512mb or 4GiB");
  }

  /** The size for people to read. */
  public static String format(long bytes) {
    int power = Math.min(UNITS.length(), (63 - Long.numberOfLeadingZeros(bytes | 1)) / 10);
    return power == 0
        ? bytes + " B"
        : String.format(
            Locale.ROOT, "%.1f %ciB", bytes / Math.pow(1024, power), UNITS.charAt(power - 1));
  }
}
