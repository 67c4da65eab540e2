package dev.curia.diskpaxos.synod;

import java.util.List;
import java.util.Set;

/**
 * What one instance decides.
 *
 * @param version the number of that instance
 * @param disks the ids of the disks that vote in the next instance
 */
public record Value(long version, List<Long> disks, Bytes payload) {
  /** Two values and two ballots must fit one 4 KiB block. */
  public static final int MAX_PAYLOAD_BYTES = 1960;

  /** Below every real value. It lists no disks, so it never has a majority. */
  public static final Value NONE = new Value(0, List.of(), Bytes.EMPTY);

  public Value next(Bytes newPayload) {
    return new Value(version + 1, disks, newPayload);
  }

  /** Changes one voter only, so that a repair never costs more than the disk it replaces. */
  public Value nextWithDisk(long removed, long added) {
    List<Long> swapped = disks.stream().map(id -> id == removed ? added : id).toList();
    return new Value(version + 1, swapped, payload);
  }

  /** Counts by id, which defeats two paths to one disk and a replaced disk that comes back. */
  public boolean isMajority(Set<Long> voters) {
    int votes = 0;
    for (Long disk : disks) {
      votes += voters.contains(disk) ? 1 : 0;
    }
    return 2 * votes > disks.size();
  }
}
