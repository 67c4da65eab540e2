package dev.curia.replication.machine;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The keys from a start up to an end, in the order of their bytes. Immutable. */
public final class Range {
  private static final Range ALL = new Range(Key.of(""), null);

  private final Key start;
  private final @Nullable Key end;

  private Range(Key start, @Nullable Key end) {
    this.start = start;
    this.end = end;
  }

  /** Every key. */
  public static Range all() {
    return ALL;
  }

  /** The keys that begin with these characters. */
  public static Range prefix(String prefix) {
    return prefix(Key.of(prefix));
  }

  /** The keys that begin with these bytes. */
  public static Range prefix(Key prefix) {
    byte[] end = prefix.toBytes();
    for (int last = end.length - 1; last >= 0; last--) {
      if (++end[last] != 0) {
        return new Range(prefix.copy(), Key.wrap(end, 0, last + 1));
      }
    }
    return new Range(prefix.copy(), null);
  }

  /** The keys from the start, which is included, to the end, which is not. */
  public static Range of(String start, String end) {
    return of(Key.of(start), Key.of(end));
  }

  /** The keys from the start, which is included, to the end, which is not. */
  public static Range of(Key start, Key end) {
    return new Range(start.copy(), end.copy());
  }

  /** The part of this range from the key on. */
  public Range from(Key key) {
    return key.compareTo(start) > 0 ? new Range(key.copy(), end) : this;
  }

  /** The least key that the range may hold. */
  public Key start() {
    return start;
  }

  /** The least key that is past the range, or null if none is. */
  public @Nullable Key end() {
    return end;
  }

  /** Whether the key is in the range. */
  public boolean contains(Key key) {
    return key.compareTo(start) >= 0 && (end == null || key.compareTo(end) < 0);
  }

  /** Whether all its keys begin with the same tag, and so have the slot of its start. */
  boolean hasOneSlot() {
    if (end == null) {
      return false;
    }
    byte[] first = start.toBytes();
    byte[] past = end.toBytes();
    int shared = Arrays.mismatch(first, past);
    if (shared < 0) {
      shared = first.length;
    } else if (shared == past.length - 1
        && shared < first.length
        && (byte) (first[shared] + 1) == past[shared]) {
      // The keys from "{a}" up to "{a~" all begin with "{a}".
      shared++;
    }
    return Key.wrap(first, 0, shared).hasTag();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Range range
        && start.equals(range.start)
        && Objects.equals(end, range.end);
  }

  @Override
  public int hashCode() {
    return Objects.hash(start, end);
  }

  @Override
  public String toString() {
    return "from '" + start + (end == null ? "' on" : "' to '" + end + "'");
  }
}
