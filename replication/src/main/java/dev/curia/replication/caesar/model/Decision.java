package dev.curia.replication.caesar.model;

/**
 * A stable record. All records of one command have the same time, but may differ in the rest.
 *
 * @param ballot the ballot that decided it
 * @param time its place in the order, or {@link Times#NOOP}
 * @param deps holds every conflicting command that is decided below it
 */
public record Decision(long ballot, long time, Deps deps) {
  /** Whether the command never runs. */
  public boolean isNoop() {
    return time == Times.NOOP;
  }
}
