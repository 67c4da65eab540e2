package dev.curia.diskpaxos.layout;

/**
 * The sizes and times of one register's seats. They are part of the format: every process that
 * shares a disk must use the same.
 *
 * @param reserved free seats that only urgent calls may take
 * @param spared how many of the most recently taken seats are never recycled
 * @param tenureNanos how long after starting a claim its process may start a write
 * @param watchNanos the tenure, plus the longest delay of a write, plus room for clock drift
 */
public record SeatRules(int seats, int reserved, int spared, long tenureNanos, long watchNanos) {
  /** Allows a write 20 s to land. */
  public static final SeatRules STANDARD =
      new SeatRules(64, 20, 24, 2_000_000_000L, 23_000_000_000L);

  /** Each seat has a cell, a door and a name plate. */
  public int blocksPerRegister() {
    return 3 * seats;
  }
}
