package dev.curia.verification.redis;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/**
 * Turns a template into words. {@code (a|b)} is a choice, {@code [a|b]} one that may be left out,
 * <code>{a}</code> one to three of a, and a word in capitals a kind of argument.
 */
final class Expansion {
  private static final String OPENING = "([{";
  private static final String CLOSING = ")]}";
  private static final int ONE_WRONG_TYPE_IN = 12;

  private final Random random;
  private final List<String> words = new ArrayList<>();

  Expansion(Random random) {
    this.random = random;
  }

  List<String> of(String template) {
    expand(template);
    return words;
  }

  private void expand(String sequence) {
    for (String part : split(sequence, ' ')) {
      int bracket = OPENING.indexOf(part.charAt(0));
      if (bracket < 0) {
        words.add(word(part));
        continue;
      }
      List<String> choices = split(part.substring(1, part.length() - 1), '|');
      int times = bracket == 0 ? 1 : bracket == 1 ? random.nextInt(2) : 1 + random.nextInt(3);
      for (int i = 0; i < times; i++) {
        expand(choices.get(random.nextInt(choices.size())));
      }
    }
  }

  /** Splits at the separators that are outside all brackets. */
  private static List<String> split(String text, char separator) {
    List<String> parts = new ArrayList<>();
    int depth = 0;
    int start = 0;
    for (int i = 0; i < text.length(); i++) {
      depth += OPENING.indexOf(text.charAt(i)) >= 0 ? 1 : 0;
      depth -= CLOSING.indexOf(text.charAt(i)) >= 0 ? 1 : 0;
      if (depth == 0 && text.charAt(i) == separator) {
        parts.add(text.substring(start, i));
        start = i + 1;
      }
    }
    parts.add(text.substring(start));
    return parts;
  }

  private String word(String name) {
    return switch (name) {
      case "KEY" -> key(pick("string", "counter", "hash", "list", "set", "zset", "lex"));
      case "STRING", "COUNTER", "HASH", "LIST", "SET", "ZSET" ->
          random.nextInt(ONE_WRONG_TYPE_IN) == 0 ? word("KEY") : key(name.toLowerCase(Locale.ROOT));
      case "LEX" -> "equal-scores";
      case "VALUE" -> pick("", "a", "b", "abc", "7", "-3", "0.5", "\0\u00FF\r\n", "ab".repeat(40));
      case "MEMBER" -> pick("a", "b", "c", "d", "e", "ab", "1", "2", "10", "", "\u00FF");
      case "NUMBER" -> String.valueOf(random.nextInt(-20, 100));
      case "INDEX" -> String.valueOf(random.nextInt(-7, 8));
      case "COUNT" -> String.valueOf(random.nextInt(5));
      case "FLOAT" -> pick("0.5", "-1.25", "3", "1e2", "-8");
      case "SCORE" -> pick("0", "1", "2", "3", "-1.5", "0.1", "1e30", "2.5e-9", "inf", "-inf");
      case "BOUND" -> pick("", "", "(") + word("SCORE");
      case "NAMEBOUND" ->
          pick("-", "+", "[" + word("MEMBER"), "(" + word("MEMBER"), word("MEMBER"));
      case "PATTERN" -> pick("*", "*1*", "s*", "?", "[a-h]*", "*[^0]", "\\a*");
      case "SECONDS" -> pick("100000", "200000");
      case "MILLIS" -> pick("100000000", "200000000");
      case "DATE" -> pick("1", "40000000000", "40000100000");
      case "DATEMILLIS" -> pick("1", "40000000000000", "40000100000000");
      case "MOMENT" -> String.valueOf(random.nextInt(1, 1000));
      case "WAIT" -> pick("0", "0", "0.001", "0.01", "0.05");
      default -> Templates.script(name);
    };
  }

  /** Some keys share a tag, and some start with the byte that the server's own keys start with. */
  private String key(String type) {
    return pick(type + "0", type + "0", "{tag}" + type + "1", "\u00FF" + type + "2");
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
