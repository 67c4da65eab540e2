package dev.curia.replication.store;

import dev.curia.replication.server.Room;

/** The part of {@link Controls} that is the replica's to answer. */
public interface Meter {
  /** See {@link Controls#room}. */
  Room room();

  /** See {@link Controls#pulse}. */
  default void pulse() {}

  /** See {@link Controls#noteStored}. */
  default void noteStored(long bytes) {}

  /** See {@link Controls#noteRefusal}. */
  default void noteRefusal() {}
}
