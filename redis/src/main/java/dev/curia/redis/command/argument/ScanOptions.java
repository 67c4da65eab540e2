package dev.curia.redis.command.argument;

import dev.curia.redis.command.Call;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Glob;

/**
 * The options of SCAN and its kin.
 *
 * @param type the type that SCAN's keys must have, or empty for any
 */
public record ScanOptions(Glob pattern, int count, String type, boolean namesOnly) {
  public static long cursor(Call call, int index) {
    try {
      return Long.parseUnsignedLong(call.args.excerpt(index));
    } catch (NumberFormatException notANumber) {
      throw new ErrorReply("ERR invalid cursor");
    }
  }

  /** Reads MATCH, COUNT, and the one further option that this command has. */
  public static ScanOptions parse(Call call, int from, String ownOption) {
    Glob pattern = Glob.any();
    long count = 10;
    String type = "";
    boolean namesOnly = false;
    for (int i = from; i < call.args.count(); i++) {
      if (call.args.is(i, "match")) {
        pattern = new Glob(call.args.bytes(++i), call.budget);
      } else if (call.args.is(i, "count")) {
        count = call.args.integer(++i);
      } else if (!call.args.is(i, ownOption)) {
        throw ErrorReply.syntax();
      } else if (ownOption.equals("type")) {
        type = call.args.word(++i);
      } else {
        namesOnly = true;
      }
      if (count < 1) {
        throw ErrorReply.syntax();
      }
    }
    return new ScanOptions(pattern, (int) Math.min(count, Integer.MAX_VALUE), type, namesOnly);
  }
}
