package dev.curia.diskpaxos.synod;

import java.util.UUID;

/**
 * A ballot number. Each attempt draws a new random id, so no process needs a name, and one that
 * restarts has no block of its own to recover.
 */
public record Ballot(long round, UUID id) {
  /** The specification's ballot 0. */
  public static final Ballot NONE = new Ballot(0, new UUID(0, 0));

  public boolean isNone() {
    return round == 0;
  }

  public boolean isAbove(Ballot other) {
    return round != other.round ? round > other.round : id.compareTo(other.id) > 0;
  }
}
