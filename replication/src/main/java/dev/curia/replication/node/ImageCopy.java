package dev.curia.replication.node;

import dev.curia.replication.store.Copy;
import org.jspecify.annotations.Nullable;

/**
 * One pass over the values and the sessions as they are now, while commands go on changing them.
 */
final class ImageCopy {
  /** While memory is short, commands may store one byte for so many that are copied. */
  private static final int PACE = 8;

  private final Quota quota;
  private final long storedAtStart;
  private final long usedAtStart;
  private final Copy<?> values;
  private final Copy<?> sessions;

  ImageCopy(Quota quota, Copy<?> values, Copy<?> sessions) {
    this.quota = quota;
    this.storedAtStart = quota.storedBytes();
    this.usedAtStart = quota.usedBytes();
    this.values = values;
    this.sessions = sessions;
  }

  /** Does about as much work as copying this many bytes, and tells whether any is left. */
  boolean advance(int bytes) {
    return values.advance(bytes) || sessions.advance(bytes);
  }

  /** Whether it holds so much that commands have replaced, that they must wait for it. */
  boolean holdsBack() {
    long held = values.heldBytes() + sessions.heldBytes();
    long stored = quota.storedBytes() - storedAtStart - work() / PACE;
    // Both are bounds on what the data takes now, with what is held.
    return held > 0 && Math.min(quota.usedBytes() + held, usedAtStart + stored) > quota.mostBytes();
  }

  void cancel() {
    values.cancel();
    sessions.cancel();
  }

  long work() {
    return values.work() + sessions.work();
  }

  /** What a codec threw at a value, which is then missing. */
  @Nullable RuntimeException failure() {
    return values.failure();
  }
}
