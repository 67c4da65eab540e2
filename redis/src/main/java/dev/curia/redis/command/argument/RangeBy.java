package dev.curia.redis.command.argument;

import dev.curia.redis.data.SortedSetValue;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Numbers;
import dev.curia.redis.resp.Request;
import java.util.Arrays;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/** The three ways to name a part of a sorted set. Each comes down to a span of ranks. */
public enum RangeBy {
  RANK,
  SCORE,
  NAME;

  /** Reads two bounds. Those of a reversed range come highest first, or count from the top. */
  public Function<SortedSetValue, Span> parse(Request args, int first, boolean reversed) {
    if (this == RANK) {
      long start = args.integer(first);
      long stop = args.integer(first + 1);
      return set -> {
        Span span = Span.of(start, stop, set.size());
        return reversed ? new Span(set.size() - span.to(), set.size() - span.from()) : span;
      };
    }
    ToIntFunction<SortedSetValue> from = bound(args, reversed ? first + 1 : first, false);
    ToIntFunction<SortedSetValue> to = bound(args, reversed ? first : first + 1, true);
    return set -> {
      int start = from.applyAsInt(set);
      return new Span(start, Math.max(start, to.applyAsInt(set)));
    };
  }

  /** Reads a bound, as the number of members that lie below the cut that it makes. */
  private ToIntFunction<SortedSetValue> bound(Request args, int index, boolean upper) {
    int length = args.length(index);
    int start = args.start(index);
    int prefix = length == 0 ? 0 : args.array()[start];
    boolean exclusive = prefix == '(';
    boolean equalsLieBelow = exclusive != upper;
    if (this == SCORE) {
      int skip = exclusive ? 1 : 0;
      String error = "ERR min or max is not a float";
      double score =
          length == skip
              ? 0
              : Numbers.parseDouble(args.array(), start + skip, length - skip, error);
      return set ->
          set.countWhile(
              member -> equalsLieBelow ? member.score() <= score : member.score() < score);
    }
    if (length == 1 && (prefix == '-' || prefix == '+')) {
      return set -> prefix == '-' ? 0 : set.size();
    }
    if (!exclusive && prefix != '[') {
      throw new ErrorReply("ERR min or max not valid string range item");
    }
    byte[] name = Arrays.copyOfRange(args.array(), start + 1, start + length);
    int threshold = equalsLieBelow ? 1 : 0;
    return set ->
        set.countWhileByName(
            member -> Arrays.compareUnsigned(member.name(), name) < threshold, name.length);
  }
}
