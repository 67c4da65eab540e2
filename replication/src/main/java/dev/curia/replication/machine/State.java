package dev.curia.replication.machine;

import org.jspecify.annotations.Nullable;

/**
 * The stored values, as one command sees them.
 *
 * @param <V> a stored value
 */
public interface State<V> extends StateView<V> {
  /** Stores the value, and returns the one that it replaces, if any. */
  @Nullable V put(Key key, V value);

  /** Stores the value, and returns the one that it replaces, if any. */
  default @Nullable V put(String key, V value) {
    return put(Key.of(key), value);
  }

  /** Removes the key, and returns the value that it had, if any. */
  @Nullable V remove(Key key);

  /** Removes the key, and returns the value that it had, if any. */
  default @Nullable V remove(String key) {
    return remove(Key.of(key));
  }

  /**
   * Like {@link #get(Key)}, but the command may change the value in place. A large value then stays
   * an object from one command to the next, which saves encoding it. Unlike a put, such a change
   * stays if the machine then throws.
   */
  @Nullable V edit(Key key);

  /**
   * Removes every value, but no timer, and stays if the command then fails. Needs {@link Keys#all}.
   */
  void clear();

  /** A random number that is the same for this command on every replica, and new for each one. */
  long nonce();

  /**
   * Sets the key's timer, in place of any that it has. The command then runs once in the cluster,
   * when {@link #nowMicros} has reached the time. The key must be declared as written, and need not
   * have a value. A timer is undone with the puts if this command fails.
   *
   * @param command one of this machine's, of up to 64 KiB with the key
   */
  void schedule(Key key, long atMicros, Object command);

  /** Like {@link #schedule(Key, long, Object)}, for a key in UTF-8. */
  default void schedule(String key, long atMicros, Object command) {
    schedule(Key.of(key), atMicros, command);
  }

  /** Ends the key's timer, and tells whether it had one. */
  boolean cancel(Key key);

  /** Ends the key's timer, and tells whether it had one. */
  default boolean cancel(String key) {
    return cancel(Key.of(key));
  }
}
