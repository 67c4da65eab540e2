package dev.curia.replication.log;

/** A position in the log is a segment's number in the high half and an offset in the low half. */
public final class Positions {
  static final String PREFIX = "log-";
  private static final int DIGITS = 10;

  private Positions() {}

  /** The number of the segment that holds the position. */
  public static long segment(long position) {
    return position >>> Integer.SIZE;
  }

  static long offset(long position) {
    return position & 0xFFFF_FFFFL;
  }

  static long start(long segment) {
    return segment << Integer.SIZE;
  }

  static String fileName(long segment) {
    String number = Long.toString(segment);
    return PREFIX + "0".repeat(DIGITS - number.length()) + number;
  }

  /** The number of the segment with this file name, or -1 if it is some other file. */
  static long segmentNamed(String name) {
    boolean isSegment =
        name.length() == PREFIX.length() + DIGITS
            && name.startsWith(PREFIX)
            && name.chars().skip(PREFIX.length()).allMatch(Character::isDigit);
    return isSegment ? Long.parseLong(name.substring(PREFIX.length())) : -1;
  }
}
