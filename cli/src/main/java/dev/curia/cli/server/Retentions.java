package dev.curia.cli.server;

import dev.curia.etcd.service.Retention;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads {@code --auto-compact}. A bare number is refused, since etcd would take it for hours. */
final class Retentions implements ITypeConverter<Retention> {
  private static final Pattern FORM =
      Pattern.compile("([1-9]\\d{0,8})\\s*(s|m|h|d|revisions?|revs?)");

  @Override
  public Retention convert(String text) {
    Matcher parts = FORM.matcher(text.strip().toLowerCase(Locale.ROOT));
    if (!parts.matches()) {
      throw new TypeConversionException(
          "give an age such as 90s, 30m, 1h or 7d, or a count such as 10000revisions");
    }
    long count = Long.parseLong(parts.group(1));
    return switch (parts.group(2)) {
      case "s" -> new Retention.Age(Duration.ofSeconds(count));
      case "m" -> new Retention.Age(Duration.ofMinutes(count));
      case "h" -> new Retention.Age(Duration.ofHours(count));
      case "d" -> new Retention.Age(Duration.ofDays(count));
      default -> new Retention.Revisions(count);
    };
  }
}
