package dev.curia.redis.events;

import dev.curia.redis.resp.ErrorReply;

/** The classes of keyspace notifications, and the setting that chooses among them. */
public enum EventClass {
  GENERIC('g'),
  STRING('$'),
  LIST('l'),
  SET('s'),
  HASH('h'),
  SORTED_SET('z'),
  STREAM('t'),
  EXPIRED('x'),
  NEW_KEY('n');

  /** The name of the setting. */
  public static final String SETTING = "notify-keyspace-events";

  private static final String ALL_CLASSES = "g$lshzxetd";

  private final char letter;

  EventClass(char letter) {
    this.letter = letter;
  }

  /** Whether a setting in its normal form chooses this class. */
  public boolean isChosenBy(String setting) {
    return setting.indexOf(letter) >= 0 || (this != NEW_KEY && setting.startsWith("A"));
  }

  /** The setting as CONFIG GET shows it. */
  public static String normalize(String setting) {
    String known = ALL_CLASSES + "nKE";
    String chosen = setting.replace("A", ALL_CLASSES);
    if (!chosen.chars().allMatch(letter -> known.indexOf(letter) >= 0)) {
      throw new ErrorReply(
          "ERR CONFIG SET failed (possibly related to argument '"
              + SETTING
              + "') - Invalid event class character. Use 'Ag$lshzxeKEtdn'.");
    }
    StringBuilder normal = new StringBuilder();
    known.chars().filter(letter -> chosen.indexOf(letter) >= 0).forEach(normal::appendCodePoint);
    return normal.toString().replace(ALL_CLASSES, "A");
  }
}
