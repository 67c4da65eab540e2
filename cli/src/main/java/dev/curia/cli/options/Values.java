package dev.curia.cli.options;

import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.TypeConversionException;

/** Reads a value in one way, be it from the command line, a variable or a file. */
public final class Values {
  private static final Pattern QUOTED = Pattern.compile("(?s)([\"'])(.*)\\1");

  private Values() {}

  public static CommandLine registerWith(CommandLine line) {
    return line.registerConverter(String.class, Values::text)
        .registerConverter(Path.class, Values::path)
        .registerConverter(Boolean.TYPE, Values::flag);
  }

  /** Different bytes that are not UTF-8 would all come to the same text. */
  static boolean isText(String value) {
    return value.indexOf('\uFFFD') < 0;
  }

  private static String text(String value) {
    if (!isText(value)) {
      throw new TypeConversionException("it is not UTF-8");
    }
    return value;
  }

  static String unquoted(String value) {
    Matcher quoted = QUOTED.matcher(value);
    return quoted.matches() ? quoted.group(2) : value;
  }

  /** No shell has seen a value in a file, a unit or a manifest. */
  static Path path(String value) {
    String path = unquoted(text(value));
    return path.startsWith("~/")
        ? Path.of(System.getProperty("user.home"), path.substring(2))
        : Path.of(path);
  }

  private static boolean flag(String value) {
    return switch (value.toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on", "1" -> true;
      case "false", "no", "off", "0" -> false;
      default -> throw new TypeConversionException("'" + value + "' is neither yes nor no");
    };
  }
}
