package dev.curia.verification.performance;

import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Properties;

/** Named measurements, kept in a file so that the parts of a run can be made one at a time. */
final class Figures {
  private final Path file;
  private final Properties values = new Properties();

  Figures(Path file) throws IOException {
    this.file = file;
    if (Files.exists(file)) {
      try (Reader in = Files.newBufferedReader(file)) {
        values.load(in);
      }
    }
  }

  void put(String name, double value) throws IOException {
    System.out.println(name + " = " + format(value));
    values.setProperty(name, Double.toString(value));
    try (Writer out = Files.newBufferedWriter(file)) {
      values.store(out, null);
    }
  }

  /** Not a number, if it was not measured. */
  double get(String name) {
    return Double.parseDouble(values.getProperty(name, "NaN"));
  }

  String text(String name) {
    return format(get(name));
  }

  String ratio(String name, String base) {
    return String.format(Locale.ROOT, "%.2f×", get(name) / get(base)).replace("NaN×", "-");
  }

  /** Three significant digits, which is more than the runs agree on. */
  static String format(double value) {
    if (Double.isNaN(value)) {
      return "-";
    }
    BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3)).stripTrailingZeros();
    return String.format(Locale.ROOT, "%,." + Math.max(0, rounded.scale()) + "f", rounded);
  }

  static double median(List<Double> values) {
    return values.stream().sorted().toList().get(values.size() / 2);
  }
}
