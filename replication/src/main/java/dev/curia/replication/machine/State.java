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

  /** Removes every key, and stays if the command then fails. Needs {@link Keys#all}. */
  void clear();

  /** A random number that is the same for this command on every replica, and new for each one. */
  long nonce();

  /**
   * Whether someone at this replica waits for the result. If not, the command may skip building it,
   * but must change the state exactly as it would otherwise.
   */
  boolean resultWanted();
}
