package dev.curia.redis.command.stream;

import dev.curia.redis.collection.Tree;
import dev.curia.redis.command.Call;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.stream.Delivery;
import dev.curia.redis.stream.StreamEntry;
import dev.curia.redis.stream.StreamId;
import dev.curia.replication.machine.Key;
import java.util.List;
import java.util.Locale;

/** One XCLAIM or XAUTOCLAIM, which moves pending entries to another consumer. */
final class Claim {
  private static final int USUAL_COUNT = 100;
  private static final int ATTEMPTS_PER_ENTRY = 10;

  private final Call call;
  private final Key consumer;
  private final List<StreamEntry> claimed;
  private long minIdleMillis;
  private long deliveryMillis;
  private long deliveries = -1;
  private boolean forces;
  private boolean wantsIds;

  Claim(Call call) {
    this.call = call;
    consumer = GroupEdit.name(call, 3);
    claimed = call.list();
    deliveryMillis = call.db.nowMillis();
  }

  private GroupEdit open() {
    GroupEdit edit = GroupEdit.open(call, 1, 2);
    if (edit == null) {
      throw GroupEdit.noGroup(call, 1, 2, "");
    }
    return edit;
  }

  private long number(int index, String what) {
    return call.args.integer(
        index,
        Long.MIN_VALUE,
        "ERR Invalid " + what + " argument for " + call.args.word(0).toUpperCase(Locale.ROOT));
  }

  void named() {
    GroupEdit edit = open();
    minIdleMillis = number(4, "min-idle-time");
    List<StreamId> ids = call.list();
    int place = 5;
    for (; place < call.args.count(); place++) {
      StreamId id = Ids.exactOrNull(call, place);
      if (id == null) {
        break;
      }
      call.budget.borrow(id.bytes());
      ids.add(id);
    }
    StreamId last = takeOptions(place);
    if (last.isAfter(edit.group().lastId())) {
      edit.update(edit.group().movedTo(last, edit.group().entriesRead()));
    }
    edit.seen(consumer, false);
    ids.forEach(id -> attempt(edit, id));
    finish(edit);
  }

  /** Returns the id of LASTID. */
  private StreamId takeOptions(int from) {
    StreamId last = StreamId.MIN;
    long now = call.db.nowMillis();
    for (int i = from; i < call.args.count(); i++) {
      String option = call.args.word(i);
      switch (i + 1 < call.args.count() || option.equals("force") || option.equals("justid")
          ? option
          : "") {
        case "force" -> forces = true;
        case "justid" -> wantsIds = true;
        case "idle" -> deliveryMillis = now - number(++i, "IDLE option");
        case "time" -> deliveryMillis = number(++i, "TIME option");
        case "retrycount" -> deliveries = number(++i, "RETRYCOUNT option");
        case "lastid" -> last = Ids.exact(call, ++i);
        default ->
            throw new ErrorReply("ERR Unrecognized XCLAIM option '" + call.args.excerpt(i) + "'");
      }
    }
    deliveryMillis = deliveryMillis < 0 || deliveryMillis > now ? now : deliveryMillis;
    return last;
  }

  void automatic() {
    minIdleMillis = number(4, "min-idle-time");
    StreamId start = Ids.start(call, 5);
    long count = USUAL_COUNT;
    for (int i = 6; i < call.args.count(); i++) {
      if (call.args.is(i, "count")) {
        call.expectArguments(i + 1);
        count = call.args.integer(++i, 1, "ERR COUNT must be > 0");
      } else if (call.args.is(i, "justid")) {
        wantsIds = true;
      } else {
        throw ErrorReply.syntax();
      }
      if (count > Long.MAX_VALUE / 16) {
        throw new ErrorReply("ERR COUNT must be > 0");
      }
    }
    GroupEdit edit = open();
    edit.seen(consumer, false);
    Tree<StreamId, Delivery> pending = edit.group().pending();
    List<StreamId> deleted = call.list();
    int rank = edit.stream.rank(pending, start, false);
    long end = Math.min(pending.size(), rank + count * ATTEMPTS_PER_ENTRY);
    for (; rank < end && claimed.size() + deleted.size() < count; rank++) {
      StreamId id = edit.stream.at(pending, rank).key();
      if (!attempt(edit, id)) {
        deleted.add(id);
      }
    }
    call.reply.array(3);
    Ids.reply(call, rank < pending.size() ? edit.stream.at(pending, rank).key() : StreamId.MIN);
    finish(edit);
    call.reply.array(deleted.size());
    deleted.forEach(id -> Ids.reply(call, id));
  }

  /** Returns whether the stream has the entry. If not, it is no longer pending either. */
  private boolean attempt(GroupEdit edit, StreamId id) {
    StreamEntry entry = edit.entry(id);
    if (entry == null) {
      edit.acknowledge(id);
      return false;
    }
    Delivery old = edit.delivery(id);
    if (old == null ? forces : PendingCommands.idleMillis(call, old.millis()) >= minIdleMillis) {
      long count =
          deliveries >= 0 ? deliveries : (old == null ? 1 : old.count()) + (wantsIds ? 0 : 1);
      edit.update(edit.group().delivering(id, consumer, deliveryMillis, count));
      claimed.add(entry);
    }
    return true;
  }

  private void finish(GroupEdit edit) {
    if (!claimed.isEmpty()) {
      edit.seen(consumer, true);
    }
    edit.finish();
    call.reply.array(claimed.size());
    for (StreamEntry entry : claimed) {
      if (wantsIds) {
        Ids.reply(call, entry.key());
      } else {
        StreamCommands.reply(call, entry);
      }
    }
  }
}
