package dev.curia.replication.model;

import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;

/**
 * How far a replica's log had been synced when it sent a frame.
 *
 * @param identity that of its directory
 * @param incarnation that of its process
 * @param start where the log ended when that process began, or -1
 * @param end where it ended when the frame left, or -1
 */
public record LogMark(long identity, long incarnation, long start, long end) {
  /** Nothing is known. */
  public static final LogMark NONE = new LogMark(0, 0, -1, -1);

  /**
   * Whether this replica began its present incarnation with less than the other mark shows it to
   * have had.
   */
  public boolean hasForgotten(LogMark other) {
    return identity == other.identity && incarnation != other.incarnation && start < other.end;
  }

  public void encode(Encoder out) {
    out.int64(identity).int64(incarnation).int64(start).int64(end);
  }

  public static LogMark decode(Decoder in) {
    return new LogMark(in.int64(), in.int64(), in.int64(), in.int64());
  }
}
