package dev.curia.base;

import java.util.regex.Pattern;

/** Keeps others' text from passing for a line or a field of ours. */
public final class Text {
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]");

  private Text() {}

  /** The text, with a question mark for each line end, tab or other control character. */
  public static String printable(String text) {
    return CONTROL.matcher(text).replaceAll("?");
  }
}
