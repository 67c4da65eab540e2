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
public record SeatRules(
    int rows, int seatsPerRow, int reserved, int spared, long tenureNanos, long watchNanos) {
  /** Allows a write 20 s to land. */
  public static SeatRules standard(int rows) {
    return new SeatRules(rows, 32, 20, 24, 2_000_000_000L, 23_000_000_000L);
  }

  public int seats() {
    return rows * seatsPerRow;
  }

  /** The first row is always open, and each other has a gate. */
  public int gates() {
    return rows - 1;
  }

  /** Each seat has a cell, a door and a name plate. */
  public int blocksPerRegister() {
    return gates() + 3 * seats();
  }

  /** A claim picks among this many free seats: enough to make races rare, yet within a row. */
  int choices() {
    return Math.max(2, seatsPerRow * 3 / 4);
  }
}
