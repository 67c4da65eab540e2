package dev.curia.replication.change;

import java.util.Comparator;

/**
 * A command's place in its cluster's history, which is the same at every replica. Commands that
 * conflict run in the order of their positions. Others may run in any order.
 *
 * @param epoch the number of changes of members, witness or version before it
 * @param timestamp orders its batch within the epoch, and is no time of day
 * @param batch the id of its batch, which orders batches with one timestamp
 * @param number its place in the batch, from 1
 */
public record Position(long epoch, long timestamp, long batch, int number)
    implements Comparable<Position> {
  private static final Comparator<Position> ORDER =
      Comparator.comparingLong(Position::epoch)
          .thenComparingLong(Position::timestamp)
          .thenComparingLong(Position::batch)
          .thenComparingInt(Position::number);

  @Override
  public int compareTo(Position other) {
    return ORDER.compare(this, other);
  }
}
