package dev.curia.redis.command.stream;

import dev.curia.redis.command.Call;
import dev.curia.redis.command.Setting;
import dev.curia.redis.data.StreamValue;
import dev.curia.redis.events.EventClass;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Request;
import dev.curia.redis.stream.StreamId;
import dev.curia.replication.machine.Key;
import org.jspecify.annotations.Nullable;

/** The options with which XADD and XTRIM shorten a stream. */
final class Trim {
  private static final int NODES_AT_A_TIME = 100;

  private final Call call;
  private long maxLength = -1;
  private @Nullable StreamId minId;
  private boolean isApproximate;
  private long limit = -1;

  Trim(Call call) {
    this.call = call;
  }

  /**
   * Reads the option at this place, and returns the place after it, or the same if it is none of
   * these.
   */
  int parse(int index) {
    Request args = call.args;
    if (index + 1 == args.count()) {
      return index;
    } else if (args.is(index, "limit")) {
      limit = args.integer(index + 1);
      if (limit < 0) {
        throw new ErrorReply("ERR The LIMIT argument must be >= 0.");
      }
      return index + 2;
    } else if (!args.is(index, "maxlen") && !args.is(index, "minid")) {
      return index;
    } else if (isGiven()) {
      throw new ErrorReply(
          "ERR syntax error, MAXLEN and MINID options at the same time are not compatible");
    }
    boolean hasSign =
        index + 2 < args.count() && (args.is(index + 1, "~") || args.is(index + 1, "="));
    isApproximate = hasSign && args.is(index + 1, "~");
    int place = index + (hasSign ? 2 : 1);
    if (args.is(index, "minid")) {
      minId = Ids.exact(call, place);
    } else {
      maxLength = args.integer(place);
      if (maxLength < 0) {
        throw new ErrorReply("ERR The MAXLEN argument must be >= 0.");
      }
    }
    return place + 1;
  }

  private boolean isGiven() {
    return maxLength >= 0 || minId != null;
  }

  void check(boolean isRequired) {
    if (limit > 0 && !isGiven()) {
      throw new ErrorReply(
          "ERR syntax error, LIMIT cannot be used without specifying a trimming strategy");
    } else if (isRequired && !isGiven()) {
      throw new ErrorReply("ERR syntax error, XTRIM must be called with a trimming strategy");
    } else if (limit >= 0 && !isApproximate) {
      throw new ErrorReply("ERR syntax error, LIMIT cannot be used without the special ~ option");
    }
  }

  /** Returns how many entries went. */
  int apply(Key key, StreamValue stream) {
    int count =
        minId != null
            ? stream.rank(stream.state().entries(), minId, false)
            : maxLength >= 0 ? (int) Math.max(0, stream.size() - maxLength) : 0;
    if (isApproximate && count > 0) {
      count = inWholeNodes(count, stream.size(), stream.state().entriesAdded() - stream.size());
    }
    if (count > 0) {
      stream.update(stream.state().withEntries(stream.state().entries().withoutFirst(count)));
      call.db.changed(key, stream, EventClass.STREAM, "xtrim");
    }
    return count;
  }

  /** Redis frees whole nodes, and programs count on its leaving a short stream alone. */
  private int inWholeNodes(int wanted, int size, long gone) {
    long node = Math.max(1, Setting.STREAM_NODE_ENTRIES.number(call.db.settings()));
    long most = Math.min(wanted, limit < 0 ? NODES_AT_A_TIME * node : limit == 0 ? wanted : limit);
    return (int) (most == size ? most : Math.max(0, most - Math.floorMod(gone + most, node)));
  }
}
