package dev.curia.redis.data;

import org.jspecify.annotations.Nullable;

/** What is stored under one key. */
public abstract sealed class Value permits StringValue, CollectionValue, WatchTombstone {
  /** The deadline of a value that never expires. */
  public static final long FOREVER = Long.MAX_VALUE;

  long deadlineMillis = FOREVER;

  /** Set by the first WATCH and cleared by any change, so an equal mark means no change since. */
  long watchMark;

  /** This replica's own note to reclaim the value. It is not part of the replicated state. */
  ExpiryIndex.@Nullable Entry expiryEntry;

  /** When the value expires, in milliseconds since 1970, or {@link #FOREVER}. */
  public final long deadlineMillis() {
    return deadlineMillis;
  }

  /** When the value or a field of it expires, whichever is first. */
  final long dueMillis() {
    return this instanceof HashValue hash
        ? Math.min(deadlineMillis, hash.firstDeadlineMillis())
        : deadlineMillis;
  }

  /** Whether nothing of it is left at this time. */
  public final boolean isOver(long nowMillis) {
    return deadlineMillis < nowMillis
        || (this instanceof HashValue hash && hash.lastDeadlineMillis() < nowMillis);
  }

  /** The name that TYPE gives. */
  public abstract String type();

  /** The size by which version 1 limits it, which leaves out what large arrays waste. */
  public abstract long bytes();

  /** An estimate of the heap that the value takes, which depends on its content alone. */
  public abstract long heapBytes();

  /** An equal value that shares nothing that can change, and has no deadline. */
  abstract Value copy(Changes changes);
}
