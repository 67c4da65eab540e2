package dev.curia.redis.acl;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.redis.resp.ErrorReply;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.StringJoiner;

/**
 * A user. Text has one character for each byte. One that {@link Users} has given out must not be
 * changed, so {@link #with} makes another.
 */
public final class User {
  public static final String DEFAULT = "default";

  private static final int MAX_NAME_BYTES = 256;
  private static final int MAX_STORED_BYTES = 32 << 10;
  private static final int MAX_RULES = 1024;

  private final String name;
  private final long id;
  private final boolean hasAllChannelsAtFirst;
  private boolean isEnabled;
  private boolean takesAnyPassword;
  private final Set<String> hashes = new LinkedHashSet<>();

  /** The first is the user's own, and the others stand in brackets. */
  private final List<Selector> selectors = new ArrayList<>();

  /**
   * A user who may do nothing.
   *
   * @param id tells it from an earlier user of the same name
   */
  public User(String name, long id, boolean allChannels) {
    if (!isOneWord(name)) {
      throw new ErrorReply("ERR Usernames can't contain spaces or null characters");
    } else if (name.length() > MAX_NAME_BYTES) {
      throw new ErrorReply("ERR a user's name may have " + MAX_NAME_BYTES + " bytes at most");
    }
    this.name = name;
    this.id = id;
    hasAllChannelsAtFirst = allChannels;
    selectors.add(new Selector(allChannels));
  }

  /** The default user, until it is changed. */
  public static User initial() {
    User user = new User(DEFAULT, 0, true);
    List.of("on", "nopass", "~*", "+@all").forEach(user::apply);
    return user;
  }

  static boolean isOneWord(String text) {
    return text.chars()
        .noneMatch(letter -> letter == 0 || letter == ' ' || (letter >= '\t' && letter <= '\r'));
  }

  /** A password's SHA-256 in hexadecimal, which is all that is ever sent to a replica or stored. */
  public static String hash(byte[] password) {
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(password));
    } catch (NoSuchAlgorithmException impossible) {
      throw new AssertionError("every JDK has SHA-256", impossible);
    }
  }

  /**
   * This user with further rules, in which passwords are already hashed.
   *
   * @param allChannels whether a reset or a new selector starts with every channel
   */
  public User with(List<String> rules, boolean allChannels) {
    if (rules.size() > MAX_RULES
        || rules.stream().mapToLong(String::length).sum() > MAX_STORED_BYTES) {
      throw tooLarge();
    }
    User changed = decode(name, encode(), allChannels);
    for (int i = 0; i < rules.size(); i++) {
      StringBuilder rule = new StringBuilder(rules.get(i));
      for (int first = i; rules.get(first).startsWith("(") && !rules.get(i).endsWith(")"); ) {
        if (++i == rules.size()) {
          throw new ErrorReply(
              "ERR Unmatched parenthesis in acl selector starting at '" + rules.get(first) + "'.");
        }
        rule.append(' ').append(rules.get(i));
      }
      try {
        changed.apply(rule.toString());
      } catch (RuleError refused) {
        throw refusal(rule.toString(), String.valueOf(refused.getMessage()));
      }
    }
    if (changed.encode().length > MAX_STORED_BYTES
        || changed.toString().split(" ", -1).length > MAX_RULES) {
      throw tooLarge();
    }
    return changed;
  }

  private static ErrorReply tooLarge() {
    return new ErrorReply("ERR a user may have " + MAX_RULES + " rules, and 32 KiB of them");
  }

  public static ErrorReply refusal(String rule, String why) {
    return new ErrorReply("ERR Error in ACL SETUSER modifier '" + rule + "': " + why);
  }

  private void apply(String rule) {
    switch (rule.toLowerCase(Locale.ROOT)) {
      // Payloads of RESTORE are always checked.
      case "", "sanitize-payload", "skip-sanitize-payload" -> {}
      case "on", "off" -> isEnabled = rule.length() == 2;
      case "nopass", "resetpass" -> {
        hashes.clear();
        takesAnyPassword = rule.equalsIgnoreCase("nopass");
      }
      case "clearselectors" -> selectors.subList(1, selectors.size()).clear();
      case "reset" -> {
        List.of("off", "resetpass", "clearselectors").forEach(this::apply);
        selectors.set(0, new Selector(hasAllChannelsAtFirst));
      }
      default -> add(rule);
    }
  }

  private void add(String rule) {
    if (rule.startsWith("#")) {
      hashes.add(checkedHash(rule));
      takesAnyPassword = false;
    } else if (rule.startsWith("!")) {
      if (!hashes.remove(checkedHash(rule))) {
        throw new RuleError("The password you are trying to remove from the user does not exist");
      }
    } else if (rule.startsWith("(")) {
      selectors.add(selector(rule.substring(1, rule.length() - 1), hasAllChannelsAtFirst));
    } else {
      selectors.getFirst().apply(rule);
    }
  }

  private static Selector selector(String rules, boolean allChannels) {
    Selector selector = new Selector(allChannels);
    Arrays.stream(rules.split(" ", -1)).filter(rule -> !rule.isEmpty()).forEach(selector::apply);
    return selector;
  }

  private static String checkedHash(String rule) {
    if (!rule.matches(".[0-9a-f]{64}")) {
      throw new RuleError(
          "The password hash must be exactly 64 characters and contain only lowercase hexadecimal characters");
    }
    return rule.substring(1);
  }

  byte[] encode() {
    Encoder out =
        new Encoder().int64(id).bool(isEnabled).bool(takesAnyPassword).varint(hashes.size());
    hashes.forEach(out::string);
    out.varint(selectors.size());
    selectors.forEach(selector -> out.bytes(selector.toString().getBytes(ISO_8859_1)));
    return out.toBytes();
  }

  static User decode(String name, byte[] stored, boolean allChannels) {
    Decoder in = new Decoder(stored);
    User user = new User(name, in.int64(), allChannels);
    user.isEnabled = in.bool();
    user.takesAnyPassword = in.bool();
    for (int left = in.count(); left > 0; left--) {
      user.hashes.add(in.string());
    }
    user.selectors.clear();
    for (int left = in.count(); left > 0; left--) {
      user.selectors.add(selector(new String(in.bytes(), ISO_8859_1), false));
    }
    return user;
  }

  public String name() {
    return name;
  }

  public long id() {
    return id;
  }

  public boolean isEnabled() {
    return isEnabled;
  }

  public boolean takesAnyPassword() {
    return takesAnyPassword;
  }

  public Set<String> hashes() {
    return hashes;
  }

  public List<Selector> selectors() {
    return selectors;
  }

  public boolean isUnrestricted() {
    return selectors.getFirst().allowsEverything();
  }

  /** The time that it takes tells nothing of a hash. */
  public boolean accepts(byte[] password) {
    byte[] attempt = hash(password).getBytes(ISO_8859_1);
    boolean matches = takesAnyPassword;
    for (String hash : hashes) {
      matches |= MessageDigest.isEqual(hash.getBytes(ISO_8859_1), attempt);
    }
    return isEnabled && matches;
  }

  /** This user, who also has these passwords and therefore needs one. */
  public User withHashes(List<String> more) {
    User both = decode(name, encode(), false);
    more.forEach(hash -> both.apply("#" + hash));
    return both;
  }

  /** Its line in ACL LIST. */
  @Override
  public String toString() {
    StringJoiner line = new StringJoiner(" ").add("user").add(name).add(isEnabled ? "on" : "off");
    if (takesAnyPassword) {
      line.add("nopass");
    }
    hashes.forEach(hash -> line.add("#" + hash));
    line.add(selectors.getFirst().toString());
    selectors.stream().skip(1).forEach(selector -> line.add("(" + selector + ")"));
    return line.toString();
  }
}
