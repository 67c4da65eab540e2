package dev.curia.replication.machine;

import java.util.List;
import java.util.SortedMap;

/**
 * The digests of the replicas' states at one point in the order.
 *
 * @param digests by the name of each replica that gave one
 * @param unheard the members that gave none in time
 * @param outvoted those whose digest differs from a majority's, and which are therefore rebuilt
 */
public record Verification(
    SortedMap<String, Long> digests, List<String> unheard, List<String> outvoted) {
  /** Whether all the digests that were given are equal. */
  public boolean agree() {
    return digests.values().stream().distinct().count() <= 1;
  }
}
