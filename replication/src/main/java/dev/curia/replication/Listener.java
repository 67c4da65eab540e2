package dev.curia.replication;

import dev.curia.replication.change.Change;
import dev.curia.replication.change.Gap;

/**
 * Hears of each change to one replica's values. It is called on a thread of its own, one call at a
 * time, so it may block and may use the replica. What it throws is logged.
 *
 * @param <C> a command
 * @param <V> a stored value
 * @param <R> the result of a command
 */
@FunctionalInterface
public interface Listener<C, V, R> {
  /** A key has changed. The command that changed it is synced on a quorum. */
  void changed(Replica<C, V, R> replica, Change<V> change);

  /**
   * Some changes will not be told. A listener that follows the state reads it again now, with
   * {@link Replica#readLocal}. That may already show changes that it is told of next.
   */
  default void missed(Replica<C, V, R> replica, Gap gap) {}
}
