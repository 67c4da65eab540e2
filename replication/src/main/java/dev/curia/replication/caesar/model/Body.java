package dev.curia.replication.caesar.model;

/**
 * What a proposer proposed under one id. It never changes.
 *
 * @param t0 the first timestamp
 * @param footprint what it may touch
 * @param payload what to run
 */
public record Body(long t0, Footprint footprint, Payload payload) {
  /** The requests of a batch, into which the protocol never looks. */
  public interface Payload {
    /** The length in bytes. A large payload is given longer to travel. */
    int size();
  }
}
