package dev.curia.verification.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.List;
import java.util.Random;

/**
 * Random requests of every family, some of them wrong, on a few keys. Each gets exactly one reply,
 * and none blocks for more than 50 ms. MULTI, EXEC and WATCH are among them, so use one generator
 * for each connection.
 */
public final class CommandGenerator {
  private static final int ONE_MISTAKE_IN = 8;
  private static final int MEAN_TRANSACTION_LENGTH = 4;

  /** None is a small positive number, which as a lifetime would make replies depend on time. */
  private static final List<String> JUNK =
      List.of(
          "",
          "junk",
          "-1",
          "0",
          "1.5",
          "nan",
          "inf",
          "nx",
          "count",
          "limit",
          "9223372036854775807",
          "-9223372036854775808",
          "9223372036854775808");

  private final Random random;
  private final List<String> templates;
  private boolean inTransaction;

  private CommandGenerator(Random random, String templates) {
    this.random = random;
    this.templates = templates.lines().filter(line -> !line.isEmpty()).toList();
  }

  /** Requests to which any two correct servers reply alike, but for order in sets and lifetimes. */
  public static CommandGenerator comparable(Random random) {
    return new CommandGenerator(random, Templates.COMPARABLE);
  }

  /** Also those that depend on time, chance or iteration, and keys that expire within a second. */
  public static CommandGenerator everything(Random random) {
    return new CommandGenerator(
        random, Templates.COMPARABLE + Templates.NEWER + Templates.UNPREDICTABLE);
  }

  /** Like {@link #comparable}, for the commands that only Redis 8 can be compared with. */
  public static CommandGenerator newer(Random random) {
    return new CommandGenerator(random, Templates.NEWER);
  }

  /** The words of the next request, with one character for each byte. */
  public List<String> next() {
    if (inTransaction && random.nextInt(MEAN_TRANSACTION_LENGTH) == 0) {
      inTransaction = false;
      return List.of(random.nextInt(8) == 0 ? "discard" : "exec");
    }
    String template = pick(templates);
    boolean exact = template.startsWith("!");
    List<String> words = new Expansion(random).of(exact ? template.substring(1) : template);
    inTransaction |= words.get(0).equals("multi");
    if (!exact && random.nextInt(ONE_MISTAKE_IN) == 0) {
      spoil(words);
    }
    return words;
  }

  private void spoil(List<String> words) {
    int place = 1 + random.nextInt(words.size());
    if (place == words.size()) {
      words.add(pick(JUNK));
    } else if (random.nextInt(4) == 0) {
      words.subList(place, words.size()).clear();
    } else {
      words.set(place, pick(JUNK));
    }
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** A request as it is sent. */
  public static byte[] encode(List<String> words) {
    StringBuilder text = new StringBuilder("*" + words.size() + "\r\n");
    words.forEach(word -> text.append("$" + word.length() + "\r\n" + word + "\r\n"));
    return text.toString().getBytes(ISO_8859_1);
  }
}
