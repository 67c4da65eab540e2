package dev.curia.redis.acl;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.curia.redis.budget.Budget;
import dev.curia.redis.budget.Cost;
import dev.curia.redis.resp.Glob;
import dev.curia.redis.resp.Request;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One set of commands, keys and channels. A request must fit wholly within one of its user's. */
public final class Selector {
  private static final String ANYTHING = "*";

  private boolean startsWithAll;

  /** Of those that match a command, the last one holds. */
  private final List<CommandRule> commands = new ArrayList<>();

  private final Map<String, Right> keys = new LinkedHashMap<>();
  private final Set<String> channels = new LinkedHashSet<>();

  /**
   * A rule for a category, or else for a name.
   *
   * @param name a command, {@code container|subcommand} or {@code command|first-argument}
   */
  private record CommandRule(boolean allows, @Nullable Category category, String name) {
    boolean matches(String command, Set<Category> categories, Request request) {
      if (category != null) {
        return categories.contains(category);
      } else if (isWithin(command, name)) {
        return true;
      }
      return isWithin(name, command)
          && request.count() > 1
          && request.is(1, name.substring(command.length() + 1));
    }

    @Override
    public String toString() {
      return (allows ? "+" : "-") + name;
    }
  }

  private static boolean isWithin(String inner, String outer) {
    return inner.startsWith(outer)
        && (inner.length() == outer.length() || inner.charAt(outer.length()) == '|');
  }

  Selector(boolean allChannels) {
    if (allChannels) {
      channels.add(ANYTHING);
    }
  }

  void apply(String rule) {
    switch (rule.toLowerCase(Locale.ROOT)) {
      case "allkeys", "~*" -> {
        keys.clear();
        keys.put(ANYTHING, Right.READ_WRITE);
      }
      case "resetkeys" -> keys.clear();
      case "allchannels", "&*" -> {
        channels.clear();
        channels.add(ANYTHING);
      }
      case "resetchannels" -> channels.clear();
      case "allcommands", "+@all", "nocommands", "-@all" -> {
        commands.clear();
        startsWithAll = "+aA".indexOf(rule.charAt(0)) >= 0;
      }
      default -> add(rule);
    }
  }

  private void add(String rule) {
    switch (rule.isEmpty() ? ' ' : rule.charAt(0)) {
      case '~', '%' -> addKeys(rule);
      case '&' -> {
        if (channels.contains(ANYTHING)) {
          throw needless("allchannels", "resetchannels", "channels");
        }
        channels.add(pattern(rule.substring(1)));
      }
      case '+', '-' ->
          addCommand(rule.charAt(0) == '+', pattern(rule.substring(1)).toLowerCase(Locale.ROOT));
      default -> throw RuleError.syntax();
    }
  }

  private void addKeys(String rule) {
    if (hasAllKeys()) {
      throw needless("allkeys", "resetkeys", "patterns");
    }
    int tilde = rule.indexOf('~');
    String letters = rule.substring(0, Math.max(0, tilde)).toUpperCase(Locale.ROOT);
    if (tilde < 0 || !letters.matches("|%[RW]++")) {
      throw RuleError.syntax();
    }
    Right right =
        letters.contains("R") == letters.contains("W")
            ? Right.READ_WRITE
            : letters.contains("R") ? Right.READ : Right.WRITE;
    keys.merge(pattern(rule.substring(tilde + 1)), right, Right::and);
    if (hasAllKeys()) {
      apply("allkeys");
    }
  }

  private static RuleError needless(String flag, String reset, String things) {
    return new RuleError(
        "Adding a pattern after the * pattern (or the '%s' flag) is not valid and does not have any effect. Try '%s' to start with an empty list of %s"
            .formatted(flag, reset, things));
  }

  private static String pattern(String text) {
    if (!User.isOneWord(text)) {
      throw RuleError.syntax();
    } else if (text.length() > Glob.MAX_PATTERN_BYTES) {
      throw new RuleError("A pattern may have " + Glob.MAX_PATTERN_BYTES + " bytes at most");
    }
    return text;
  }

  private void addCommand(boolean allows, String name) {
    Category category = name.startsWith("@") ? Category.named(name.substring(1)) : null;
    if (name.isEmpty() || (name.startsWith("@") && category == null)) {
      throw RuleError.unknownName();
    }
    commands.removeIf(earlier -> isWithin(earlier.name, name));
    commands.add(new CommandRule(allows, category, name));
  }

  private boolean hasAllKeys() {
    return keys.get(ANYTHING) == Right.READ_WRITE;
  }

  boolean allowsEverything() {
    return startsWithAll && commands.isEmpty() && hasAllKeys() && channels.contains(ANYTHING);
  }

  public boolean allowsCommand(
      String name, Set<Category> categories, Request request, Budget budget) {
    budget.spend((long) Cost.ELEMENT * commands.size());
    for (CommandRule rule : commands.reversed()) {
      if (rule.matches(name, categories, request)) {
        return rule.allows;
      }
    }
    return startsWithAll;
  }

  public boolean allowsKey(byte[] key, Right needed, Budget budget) {
    for (Map.Entry<String, Right> allowed : keys.entrySet()) {
      budget.spend(Cost.ELEMENT);
      if (allowed.getValue().covers(needed) && matches(allowed.getKey(), key, budget)) {
        return true;
      }
    }
    return false;
  }

  public boolean readsAllKeys() {
    return keys.getOrDefault(ANYTHING, Right.WRITE).covers(Right.READ);
  }

  /** A subscription to a pattern needs that very pattern. */
  public boolean allowsChannel(byte[] channel, boolean isPattern, Budget budget) {
    if (isPattern) {
      budget.copy(2L * channel.length);
      return channels.contains(ANYTHING) || channels.contains(new String(channel, ISO_8859_1));
    }
    return channels.stream().anyMatch(pattern -> matches(pattern, channel, budget));
  }

  private static boolean matches(String pattern, byte[] name, Budget budget) {
    budget.spend(Cost.ELEMENT + pattern.length());
    return new Glob(pattern.getBytes(ISO_8859_1), budget).matches(name);
  }

  public String commandRules() {
    return Stream.concat(
            Stream.of(startsWithAll ? "+@all" : "-@all"),
            commands.stream().map(CommandRule::toString))
        .collect(Collectors.joining(" "));
  }

  public String keyRules() {
    return keys.entrySet().stream()
        .map(key ->
            switch (key.getValue()) {
                  case READ -> "%R~";
                  case WRITE -> "%W~";
                  default -> "~";
                }
                + key.getKey())
        .collect(Collectors.joining(" "));
  }

  public String channelRules() {
    return channels.stream().map(channel -> "&" + channel).collect(Collectors.joining(" "));
  }

  /** The rules that make it, parted by spaces. */
  @Override
  public String toString() {
    return Stream.of(
            keyRules(),
            channels.contains(ANYTHING) ? "" : "resetchannels",
            channelRules(),
            commandRules())
        .filter(part -> !part.isEmpty())
        .collect(Collectors.joining(" "));
  }
}
