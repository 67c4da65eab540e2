package dev.curia.diskpaxos.table;

import java.util.HashMap;
import java.util.Map;

/**
 * Tells which grants of one register have gone unrenewed for their whole TTL, by this process's
 * clock alone. A holder counts from before its write and a watcher from after its read, so the
 * holder always gives up first.
 */
public final class ExpiryWatch {
  private record Sighting(Grant grant, long firstSeenNanos) {}

  private Map<Long, Sighting> sightings = Map.of();

  /** Notes a table; {@code nowNanos} must be no earlier than the end of the read. */
  public void saw(LockTable table, long nowNanos) {
    Map<Long, Sighting> next = new HashMap<>();
    for (Grant grant : table.grants()) {
      Sighting sighting = sightings.get(grant.id());
      if (sighting == null || !grant.isUnchangedFrom(sighting.grant)) {
        sighting = new Sighting(grant, nowNanos);
      }
      next.put(grant.id(), sighting);
    }
    sightings = next;
  }

  /** Judges a grant of the table that was last seen. */
  public boolean hasExpired(Grant grant, long nowNanos) {
    Sighting sighting = sightings.get(grant.id());
    return sighting != null && nowNanos - sighting.firstSeenNanos >= grant.ttlNanos();
  }
}
