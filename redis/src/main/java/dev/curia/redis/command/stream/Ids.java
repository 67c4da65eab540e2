package dev.curia.redis.command.stream;

import dev.curia.redis.budget.Cost;
import dev.curia.redis.command.Call;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.stream.StreamId;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the ids of entries from arguments. */
final class Ids {
  private static final int MAX_BYTES = 127;
  private static final Pattern FORM = Pattern.compile("\\+?\\d{1,20}(-\\+?\\d{1,20})?");

  private Ids() {}

  /** An id, whose sequence is 0 if it is left out. */
  static StreamId exact(Call call, int index) {
    return required(parse(text(call, index), 0));
  }

  /** The same, or null if the argument is none. */
  static @Nullable StreamId exactOrNull(Call call, int index) {
    return parse(text(call, index), 0);
  }

  /** The same, or {@code -} or {@code +}. */
  static StreamId orEnd(Call call, int index) {
    return bound(text(call, index), 0);
  }

  /** The lowest id of a range. After {@code (} the one named is left out. */
  static StreamId start(Call call, int index) {
    String text = text(call, index);
    if (!text.startsWith("(")) {
      return bound(text, 0);
    }
    StreamId id = required(parse(text.substring(1), 0));
    if (id.equals(StreamId.MAX)) {
      throw new ErrorReply("ERR invalid start ID for the interval");
    }
    return id.next();
  }

  /** The highest id of a range. */
  static StreamId end(Call call, int index) {
    String text = text(call, index);
    if (!text.startsWith("(")) {
      return bound(text, -1);
    }
    StreamId id = required(parse(text.substring(1), -1));
    if (id.equals(StreamId.MIN)) {
      throw new ErrorReply("ERR invalid end ID for the interval");
    }
    return id.previous();
  }

  /**
   * The milliseconds of an id that ends in {@code -*}, with a sequence of 0, or null if it does not
   * end so.
   */
  static @Nullable StreamId withOpenSequence(Call call, int index) {
    String text = text(call, index);
    return text.endsWith("-*") ? required(parse(text.replace("-*", "-0"), 0)) : null;
  }

  private static String text(Call call, int index) {
    call.budget.spend(Cost.MICROSECOND / 4);
    return call.args.length(index) > MAX_BYTES ? "" : call.args.excerpt(index);
  }

  private static StreamId bound(String text, long sequence) {
    return text.equals("-")
        ? StreamId.MIN
        : text.equals("+") ? StreamId.MAX : required(parse(text, sequence));
  }

  private static StreamId required(@Nullable StreamId id) {
    if (id == null) {
      throw new ErrorReply("ERR Invalid stream ID specified as stream command argument");
    }
    return id;
  }

  private static @Nullable StreamId parse(String text, long sequence) {
    if (!FORM.matcher(text).matches()) {
      return null;
    }
    int dash = text.indexOf('-');
    try {
      return dash < 0
          ? new StreamId(Long.parseUnsignedLong(text), sequence)
          : new StreamId(
              Long.parseUnsignedLong(text, 0, dash, 10),
              Long.parseUnsignedLong(text, dash + 1, text.length(), 10));
    } catch (NumberFormatException tooLarge) {
      return null;
    }
  }

  static void reply(Call call, StreamId id) {
    call.budget.spend(Cost.MEMBER);
    call.reply.bulk(id.toString());
  }
}
