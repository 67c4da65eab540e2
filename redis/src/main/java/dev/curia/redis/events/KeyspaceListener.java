package dev.curia.redis.events;

import dev.curia.replication.machine.Key;

/**
 * Tells one replica's clients what commands from any replica did. It is called in the middle of a
 * command, so it must not submit anything, and nothing that it returns may change the state.
 */
public interface KeyspaceListener {
  /** The listener of a replica that has no clients. */
  KeyspaceListener NONE = new KeyspaceListener() {};

  /** Delivers a message, and returns to how many subscriptions. */
  default int published(boolean shard, byte[] channel, byte[] message) {
    return 0;
  }

  /**
   * The request that published since the last call was kept, or was taken back with its messages.
   */
  default void settled(boolean kept) {}

  /** A unit that has a turn to itself is about to run. */
  default void heavyBegins() {}

  /** That unit has run, for so much work. */
  default void heavyRan(long work) {}

  /** A key now holds a new collection, for which a client may be waiting. */
  default void collectionStored(Key key) {}

  /** A command of one of this replica's own clients got this error. */
  default void failed(String error) {}

  /** The state was replaced, and so an unknown number of commands were skipped. */
  default void restored() {}
}
