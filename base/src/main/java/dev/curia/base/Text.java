package dev.curia.base;

import java.util.Locale;
import java.util.regex.Pattern;

/** Words for logs and messages. */
public final class Text {
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]");

  private Text() {}

  /**
   * The text, with a question mark for each line end, tab or other control character. It can then
   * not pass for a line or a field of ours.
   */
  public static String printable(String text) {
    return CONTROL.matcher(text).replaceAll("?");
  }

  /** A number with its noun, whose plural ends in s. */
  public static String count(long number, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
  }
}
