package dev.curia.redis.command;

/**
 * Watches commands run, for one replica's statistics, slow log, monitors and tracking. It is called
 * in the middle of a unit, and must change nothing that a command can see.
 */
public interface Observer {
  Observer NONE = new Observer() {};

  /** How a command ended. */
  enum Ending {
    DONE,
    FAILED,
    BLOCKED,

    /** Its request is about to be taken back. */
    CUT_SHORT
  }

  /**
   * The observer of a unit that is about to run.
   *
   * @param isOwn whether a client of this replica waits for it
   */
  default Observer of(Caller caller, boolean isOwn) {
    return this;
  }

  /** Returns what {@link #ended} wants to be given, such as the time. */
  default long begins(Command command, Call call) {
    return 0;
  }

  default void ended(Command command, Call call, long begun, Ending ending) {}

  default void denied(Command command, Denial denial, Call.Origin origin, long nowMillis) {}

  /** The request has had its reply, or else is taken back to be sent again. */
  default void settled(boolean isFinal) {}
}
