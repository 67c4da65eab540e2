package dev.curia.redis.command.argument;

import dev.curia.redis.command.Call;
import dev.curia.redis.data.Value;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Request;

/** The four ways to say when a key expires. */
public enum Deadline {
  EX("ex", 1000, true),
  PX("px", 1, true),
  EXAT("exat", 1000, false),
  PXAT("pxat", 1, false);

  private static final Deadline[] FORMS = values();

  private final String keyword;
  private final int unitMillis;
  private final boolean relative;

  Deadline(String keyword, int unitMillis, boolean relative) {
    this.keyword = keyword;
    this.unitMillis = unitMillis;
    this.relative = relative;
  }

  public static Deadline named(Request args, int index) {
    for (Deadline form : FORMS) {
      if (args.is(index, form.keyword)) {
        return form;
      }
    }
    throw ErrorReply.syntax();
  }

  /** Reads an argument as a deadline in milliseconds since 1970. */
  public long parse(Call call, int index, String command) {
    try {
      long millis = Math.multiplyExact(call.args.integer(index), unitMillis);
      // A lifetime of nothing ends at once, whatever the doubt.
      long origin = relative && millis <= 0 ? call.db.nowMillis() : origin(call);
      return Math.min(Math.addExact(millis, origin), Value.FOREVER - 1);
    } catch (ArithmeticException overflow) {
      throw invalid(command);
    }
  }

  /** Like {@link #parse}, for an argument that must be above zero. */
  public long positive(Call call, int index, String command) {
    long deadlineMillis = parse(call, index, command);
    if (deadlineMillis <= origin(call)) {
      throw invalid(command);
    }
    return deadlineMillis;
  }

  /** Like {@link #parse}, for a field of a hash, whose deadline Redis keeps in 46 bits. */
  public long ofField(Call call, int index, String command) {
    if (call.args.integer(index) < 0) {
      throw new ErrorReply("ERR invalid expire time, must be >= 0");
    }
    long deadlineMillis = parse(call, index, command);
    if (deadlineMillis >= 1L << 46) {
      throw invalid(command);
    }
    return deadlineMillis;
  }

  /** Like {@link #show}, but rounded up, as it is for a field. */
  public long showField(Call call, long deadlineMillis) {
    return Math.ceilDiv(Math.max(0, deadlineMillis - origin(call)), unitMillis);
  }

  /** A deadline that has not passed, in this form, to the nearest unit. */
  public long show(Call call, long deadlineMillis) {
    long millis = Math.max(0, deadlineMillis - origin(call));
    return millis / unitMillis + (millis % unitMillis * 2 >= unitMillis ? 1 : 0);
  }

  private long origin(Call call) {
    return relative ? call.db.latestMillis() : 0;
  }

  private static ErrorReply invalid(String command) {
    return new ErrorReply("ERR invalid expire time in '" + command + "' command");
  }
}
