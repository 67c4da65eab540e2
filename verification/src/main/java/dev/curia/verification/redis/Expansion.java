package dev.curia.verification.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.ArrayList;
import java.util.HexFormat;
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

  /** What Redis 7.2 dumped for a value of each type. */
  private static final String[] PAYLOADS = {
    "00c30a3c02616261e02e010161620b00d2c96e9853f02cfd",
    "10121200000004008161020101816202817802ff0b0011d8f1182448ec96",
    "0b0e0200000003000000010002000a000b0056eb0d1ca2432ad4",
    "1115150000000400816202dffe0281610283312e3504ff0b0005ea2085ce4f62d4",
    "1201020f0f00000003008161020701ded402ff0b007142fe8ca8a44590",
    "15011000000000000000010000000000000001c3373c073c0000001800020140000781610200010201002001040101040103200503dfff0202200a4016600a0c816202030181630280010801ff02030001010200030101670200020200000000000000010000000000000001e8030000000000000200000000000000020000000000000000e80300000000000002010178d98957faa2010000d98957faa20100000200000000000000010000000000000001000000000000000200000000000000000b00d242d82ee748a538"
  };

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
      case "KEY" -> key(pick("string", "counter", "hash", "list", "set", "zset", "lex", "stream"));
      case "STRING", "COUNTER", "HASH", "LIST", "SET", "ZSET", "STREAM" ->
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
      case "ID" ->
          pick("1", "3-0", "5-1", "9-0", "9-" + random.nextInt(4), "9-" + random.nextInt(12));
      case "NEWID" -> pick("9-*", "9-*", "9-*", word("ID"));
      case "IDBOUND" -> pick("-", "+", "9", word("ID"), "(" + word("ID"));
      case "GROUP" -> pick("g", "g", "g", "streams");
      case "READER" -> pick("x", "y", "z");

      case "WIDTH" -> pick("u1", "u4", "i4", "i8", "u8", "i13", "u32", "u63", "i64");
      case "PLACE" -> pick("0", "3", "#1", "#2", "17");
      case "PAYLOAD" -> new String(HexFormat.of().parseHex(pick(PAYLOADS)), ISO_8859_1);
      case "WAITMILLIS" -> pick("0", "0", "1", "10", "50");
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
