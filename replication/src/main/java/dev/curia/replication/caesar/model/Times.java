package dev.curia.replication.caesar.model;

/** A timestamp is a time in microseconds together with its command's id, so two never tie. */
public final class Times {
  /** The value of a command that never runs. */
  public static final long NOOP = -1;

  /** No value yet. */
  public static final long NONE = -2;

  private Times() {}

  /** Whether the first timestamp is below the second. */
  public static boolean below(long time, long id, long otherTime, long otherId) {
    return time < otherTime || (time == otherTime && id < otherId);
  }
}
