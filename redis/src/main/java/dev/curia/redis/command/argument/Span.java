package dev.curia.redis.command.argument;

/** The indexes from {@code from} up to but without {@code to}. */
public record Span(int from, int to) {
  static final Span EMPTY = new Span(0, 0);

  /** The part of a sequence between two inclusive indexes, negative ones from its end. */
  public static Span of(long start, long stop, int size) {
    long first = Math.max(start < 0 ? start + size : start, 0);
    long last = Math.min(stop < 0 ? stop + size : stop, size - 1);
    return first > last ? EMPTY : new Span((int) first, (int) last + 1);
  }

  /** Like {@link #of}, but as GETRANGE has it: a stop before the beginning means the first. */
  public static Span ofString(long start, long stop, int size) {
    return start < 0 && stop < 0 && start > stop ? EMPTY : of(start, Math.max(stop, -size), size);
  }

  public int size() {
    return to - from;
  }
}
