package dev.curia.redis.events;

import dev.curia.replication.machine.Key;
import org.jspecify.annotations.Nullable;

/**
 * Tells one replica's clients what commands from any replica did. It is called in the middle of a
 * command, so it must not submit anything, and nothing that it returns may change the state.
 */
public interface KeyspaceListener {
  /** The listener of a replica that has no clients. */
  KeyspaceListener NONE = new KeyspaceListener() {};

  /** Delivers a message, and returns to how many subscriptions. */
  default int published(TopicKind kind, byte[] channel, byte[] message) {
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

  /** A key now holds what a client may be waiting for, or has lost the stream that one reads. */
  default void ready(Key key) {}

  /** A key's value or deadline has changed, though that may yet be taken back. */
  default void modified(Key key) {}

  /** A key or a field of it is about to expire, which is no client's doing. */
  default void expiring(Key key) {}

  /** A setting or a user has changed, though that may yet be taken back. */
  default void settingsChanged() {}

  /** A database was emptied, though that may yet be taken back. */
  default void flushed() {}

  /**
   * A replica's counts of subscribers, up to this number of changes, have their place in the order.
   */
  default void registered(long token, long changes) {}

  /** This replica's own subscribers, which are all that version 1 can count. */
  default @Nullable Audience audience() {
    return null;
  }

  /** A command of one of this replica's own clients got this error. */
  default void failed(String error) {}

  /** The state was replaced, and so an unknown number of commands were skipped. */
  default void restored() {}
}
