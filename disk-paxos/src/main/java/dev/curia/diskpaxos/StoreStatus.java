package dev.curia.diskpaxos;

import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * A look at a store, which works however many disks have failed.
 *
 * @param id empty unless a majority of the disks name one store
 * @param available whether every register has a majority
 * @param holders by lock name; incomplete unless the store is available
 * @param silent those of the holders that did not renew while they were watched, and are probably
 *     dead
 */
public record StoreStatus(
    Optional<UUID> id,
    boolean available,
    List<Disk> disks,
    List<Holder> holders,
    List<Holder> silent) {
  /** Returns whether any disk has a problem, so that the store can bear fewer failures. */
  public boolean degraded() {
    return disks.stream().anyMatch(disk -> disk.problem().isPresent());
  }

  /**
   * One listed disk.
   *
   * @param problem empty if it votes in every register
   * @param takenSeats in its fullest register; crashed writers' are recycled unaided
   */
  public record Disk(String location, Optional<String> problem, int takenSeats) {}
}
