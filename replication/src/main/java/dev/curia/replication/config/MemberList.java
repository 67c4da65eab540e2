package dev.curia.replication.config;

import dev.curia.replication.caesar.model.Ids;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Reads the names and addresses of replicas, and says what is wrong with them. */
public final class MemberList {
  private static final Pattern NAME = Pattern.compile("[0-9A-Za-z][0-9A-Za-z._-]{0,62}");

  private MemberList() {}

  /** Reads {@code NAME=HOST:PORT} entries, parted by commas or line ends. */
  public static SortedMap<String, String> parse(String list) {
    SortedMap<String, String> members = new TreeMap<>();
    for (String entry : list.split("[,\n]", -1)) {
      int equals = entry.indexOf('=');
      if (equals >= 0) {
        add(members, entry.substring(0, equals), entry.substring(equals + 1));
      } else if (!entry.isBlank()) {
        throw new IllegalArgumentException("'" + entry.strip() + "' is not NAME=HOST:PORT");
      }
    }
    return members;
  }

  /** Checks and tidies the entries. */
  public static SortedMap<String, String> of(Map<String, String> entries) {
    SortedMap<String, String> members = new TreeMap<>();
    entries.forEach((name, address) -> add(members, name, address));
    return members;
  }

  private static void add(Map<String, String> members, String name, String address) {
    String tidy = Address.parseWithAnyPort(address).toString();
    if (members.containsKey(name(name))) {
      throw new IllegalArgumentException("the name '" + name(name) + "' is listed twice");
    } else if (tidy.endsWith(":0")
        && members.values().stream().anyMatch(other -> other.endsWith(":0"))) {
      throw new IllegalArgumentException(
          "only one member may have port 0, since two such could not find each other");
    } else if (members.containsValue(tidy)) {
      throw new IllegalArgumentException("the address " + tidy + " is listed twice");
    } else if (members.size() == Ids.MAX_REPLICAS) {
      throw new IllegalArgumentException("a cluster has at most " + Ids.MAX_REPLICAS + " members");
    }
    members.put(name(name), tidy);
  }

  /** The name without surrounding space. Names are safe in logs, labels and file names. */
  public static String name(String text) {
    if (!isName(text.strip())) {
      throw new IllegalArgumentException(
          "'%s' cannot name a replica: use up to 63 letters, digits, dots, dashes and underscores"
              .formatted(text));
    }
    return text.strip();
  }

  /** Whether the text is a name as it stands. */
  public static boolean isName(String text) {
    return NAME.matcher(text).matches();
  }
}
