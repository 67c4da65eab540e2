package dev.curia.replication.machine;

/**
 * The program that every replica runs. Both {@link #keys} and {@link #apply} must be deterministic:
 * no clock, no randomness and no state but what {@link State} gives.
 *
 * @param <C> a command
 * @param <V> a stored value
 * @param <R> the result of a command
 */
public interface StateMachine<C, V, R> {
  /** The keys that the command may touch. Commands that share no written key run in any order. */
  Keys keys(C command);

  /**
   * Runs one command, on the replica's loop, and returns a result that is not null.
   *
   * <p>An exception, or touching a key that {@link #keys} left out, fails the command identically
   * on every replica and undoes its puts and removes. An {@link Error} or an {@link
   * UnknownCommandException} stops this replica.
   */
  R apply(C command, State<V> state);

  /**
   * Tells this machine from others. A cluster keeps the name that it was founded with, and a
   * directory, peer or backup with another name is refused. So it can never be changed.
   */
  default String name() {
    return "";
  }

  /**
   * The latest version that this program supports, from 1. Raise it with each new kind of command,
   * and each change to what a command does. A program that supports less than its cluster's {@link
   * StateView#version} can neither open its directory nor join.
   */
  default int version() {
    return 1;
  }

  /**
   * The first version that knows this command. Until the cluster has reached it, the command is
   * refused with {@link UnavailableException} and is not sent.
   */
  default int versionOf(C command) {
    return 1;
  }

  /**
   * Tells that this replica's whole state was just replaced: at start, from a peer's snapshot, or
   * by undoing a command that had returned, because its values did not fit or could not be encoded.
   * A machine that keeps a local index of the state rebuilds it here.
   */
  default void restored(StateView<V> state) {}
}
