package dev.curia.replication.server;

import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.machine.Status;
import java.util.function.Function;

/**
 * A replica as seen from its own loop thread, for servers that put their sockets on that loop and
 * so serve requests without a thread hop. Call it on that thread only, and never from inside {@code
 * StateMachine.apply}. A completion never runs inside the call that it was given to, and may itself
 * make further requests.
 *
 * @param <C> a command
 * @param <V> a stored value
 * @param <R> the result of a command
 */
public interface ReplicaLoop<C, V, R> {
  /**
   * Orders and runs a command. It is encoded before this returns. Commands that are in flight
   * together may run in any order.
   *
   * @throws IllegalArgumentException if it encodes to more than 64 MiB
   */
  void submit(C command, Completion<R> completion);

  /** Runs the query on the latest value of one key, after one round trip and no write to disk. */
  default <T> void read(Key key, Function<StateView<V>, T> query, Completion<T> completion) {
    read(Keys.reading(key), query, completion);
  }

  /**
   * Runs the query on the latest values of the keys, all as of one moment, at this replica alone.
   */
  <T> void read(Keys keys, Function<StateView<V>, T> query, Completion<T> completion);

  /** Like {@link #peek}, but it fails while this replica has no state, as in a rebuild. */
  <T> void readLocal(Function<StateView<V>, T> query, Completion<T> completion);

  /** Runs the query at once on this replica's own state, any keys, which may be out of date. */
  <T> T peek(Function<StateView<V>, T> query);

  /** Whether this replica votes and reaches a quorum, so that requests are expected to run. */
  boolean serving();

  /** What this replica knows of itself and its peers. */
  Status status();
}
