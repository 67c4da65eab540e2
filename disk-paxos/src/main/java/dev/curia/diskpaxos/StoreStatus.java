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
 */
public record StoreStatus(
    Optional<UUID> id, boolean available, List<Disk> disks, List<Holder> holders) {

  /**
   * One listed disk.
   *
   * @param problem empty if it votes in every register
   * @param takenSeats in its fullest register; crashed writers' are recycled unaided
   */
  public record Disk(String location, Optional<String> problem, int takenSeats) {}
}
