package dev.curia.redis.command.argument;

import dev.curia.redis.command.Call;
import dev.curia.redis.resp.ErrorReply;

/**
 * The arguments of LMPOP, ZMPOP and their blocking forms.
 *
 * @param fromStart whether to pop from the left, or the lowest scores
 */
public record MultiPop(int firstKey, int lastKey, boolean fromStart, long count) {
  /** Reads {@code numkeys key... start|end [COUNT count]} from this place on. */
  public static MultiPop parse(Call call, int place, String start, String end) {
    long keys = call.args.integer(place, 1, "ERR numkeys should be greater than 0");
    if (keys >= call.args.count() - place - 1) {
      throw ErrorReply.syntax();
    }
    int lastKey = place + (int) keys;
    boolean fromStart = isStart(call, lastKey + 1, start, end);
    long count = 1;
    if (call.args.count() > lastKey + 2) {
      if (!call.args.is(lastKey + 2, "count")) {
        throw ErrorReply.syntax();
      }
      count = call.args.integer(lastKey + 3, 1, "ERR count should be greater than 0");
      call.expectEnd(lastKey + 4);
    }
    return new MultiPop(place + 1, lastKey, fromStart, count);
  }

  /** Reads an argument that must be one of two keywords. */
  public static boolean isStart(Call call, int index, String start, String end) {
    if (!call.args.is(index, start) && !call.args.is(index, end)) {
      throw ErrorReply.syntax();
    }
    return call.args.is(index, start);
  }
}
