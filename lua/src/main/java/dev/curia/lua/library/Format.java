package dev.curia.lua.library;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.lua.vm.Arguments;
import dev.curia.lua.vm.Numerals;
import dev.curia.lua.vm.Strings;
import java.util.Locale;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;

/** One call of {@code string.format}. */
final class Format {
  private static final String FLAGS = "-+ #0";

  private final Arguments in;
  private final byte[] template;
  private final ByteBuilder result;
  private int offset;
  private int argument = 1;
  private String flags = "";
  private int width;
  private int precision;

  Format(Arguments in) {
    this.in = in;
    template = in.bytes(1);
    result = new ByteBuilder(in.budget);
  }

  LuaValue apply() {
    in.budget.scan(template.length);
    while (offset < template.length) {
      int character = template[offset++];
      if (character != '%') {
        result.add(character);
      } else if (peek() == '%') {
        result.add(template[offset++]);
      } else {
        if (++argument > in.count()) {
          throw in.bad(argument, "no value");
        }
        readSpecification();
        in.budget.spend(20L + width + Math.max(0, precision));
        convert((char) peek());
        offset++;
      }
    }
    return result.toLuaString();
  }

  private void readSpecification() {
    int start = offset;
    while (FLAGS.indexOf(peek()) >= 0) {
      offset++;
    }
    if (offset - start > FLAGS.length()) {
      throw in.error("invalid format (repeated flags)");
    }
    flags = new String(template, start, offset - start, ISO_8859_1);
    width = twoDigits();
    precision = -1;
    if (peek() == '.') {
      offset++;
      precision = twoDigits();
    }
    if (Strings.isDigit(peek())) {
      throw in.error("invalid format (width or precision too long)");
    }
  }

  private int twoDigits() {
    int value = 0;
    for (int i = 0; i < 2 && Strings.isDigit(peek()); i++) {
      value = value * 10 + template[offset++] - '0';
    }
    return value;
  }

  private void convert(char conversion) {
    switch (conversion) {
      case 'd', 'i' -> {
        long value = Numerals.truncate(in.number(argument));
        integer(sign(value < 0), Long.toUnsignedString(Math.abs(value)));
      }
      case 'u', 'o', 'x', 'X' -> unsigned(conversion);
      case 'e', 'E', 'f', 'g', 'G' -> real(conversion);
      case 'c' -> pad("", String.valueOf((char) (in.integer(argument) & 0xff)), false);
      case 's' -> string(in.string(argument));
      case 'q' -> quoted(in.bytes(argument));
      default ->
          throw in.error(
              "invalid option '%" + (conversion == 0 ? "" : conversion) + "' to 'format'");
    }
  }

  private void unsigned(char conversion) {
    long value = Numerals.truncateUnsigned(in.number(argument));
    int radix = conversion == 'u' ? 10 : conversion == 'o' ? 8 : 16;
    String digits = Long.toUnsignedString(value, radix);
    String prefix =
        !has('#') || value == 0 || radix == 10 ? "" : radix == 8 ? "0" : "0" + conversion;
    integer(prefix, conversion == 'X' ? digits.toUpperCase(Locale.ROOT) : digits);
  }

  private void integer(String prefix, String digits) {
    String shown = precision == 0 && digits.equals("0") ? "" : digits;
    pad(prefix, "0".repeat(Math.max(0, precision - shown.length())) + shown, precision < 0);
  }

  private void real(char conversion) {
    double value = in.number(argument);
    char lower = Character.toLowerCase(conversion);
    String digits =
        Numerals.format(Math.abs(value), lower, precision < 0 ? 6 : precision, has('#'), in.budget);
    pad(
        sign(value < 0),
        lower == conversion ? digits : digits.toUpperCase(Locale.ROOT),
        Double.isFinite(value));
  }

  private void string(LuaString value) {
    if (precision < 0 && value.m_length >= width) {
      result.add(value);
    } else {
      int length = precision < 0 ? value.m_length : Math.min(precision, value.m_length);
      pad("", new String(value.m_bytes, value.m_offset, length, ISO_8859_1), false);
    }
  }

  private void quoted(byte[] value) {
    in.budget.spend(value.length);
    result.add('"');
    for (byte character : value) {
      switch (character) {
        case '"', '\\', '\n' -> result.add('\\').add(character);
        case '\r' -> result.add("\\r");
        case 0 -> result.add("\\000");
        default -> result.add(character);
      }
    }
    result.add('"');
  }

  private void pad(String prefix, String body, boolean mayUseZeros) {
    int missing = Math.max(0, width - prefix.length() - body.length());
    if (has('-')) {
      result.add(prefix).add(body).add(" ".repeat(missing));
    } else if (has('0') && mayUseZeros) {
      result.add(prefix).add("0".repeat(missing)).add(body);
    } else {
      result.add(" ".repeat(missing)).add(prefix).add(body);
    }
  }

  private String sign(boolean negative) {
    return negative ? "-" : has('+') ? "+" : has(' ') ? " " : "";
  }

  private boolean has(char flag) {
    return flags.indexOf(flag) >= 0;
  }

  private int peek() {
    return offset < template.length ? template[offset] & 0xff : 0;
  }
}
