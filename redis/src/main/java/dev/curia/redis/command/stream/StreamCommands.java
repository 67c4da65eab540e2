package dev.curia.redis.command.stream;

import static dev.curia.redis.command.Command.grows;
import static dev.curia.redis.command.Command.reads;
import static dev.curia.redis.command.Command.writes;
import static dev.curia.redis.command.KeySpec.FIRST;
import static java.util.Objects.requireNonNull;

import dev.curia.redis.collection.Tree;
import dev.curia.redis.command.Call;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.family.KeyCommands;
import dev.curia.redis.data.StreamValue;
import dev.curia.redis.events.EventClass;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.stream.StreamEntry;
import dev.curia.redis.stream.StreamId;
import dev.curia.redis.stream.StreamState;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Key;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The commands that add, remove and list a stream's entries. */
public final class StreamCommands {
  public static final List<Command> COMMANDS =
      List.of(
          grows("xadd", -5, FIRST, StreamCommands::add),
          writes("xtrim", -4, FIRST, StreamCommands::trim),
          writes("xdel", -3, FIRST, StreamCommands::delete),
          grows("xsetid", -3, FIRST, StreamCommands::setId),
          reads("xlen", 2, FIRST, call -> KeyCommands.size(call, StreamValue.class)),
          reads("xrange", -4, FIRST, call -> range(call, false)),
          reads("xrevrange", -4, FIRST, call -> range(call, true)));

  private static final int WORD_BYTES = 32;

  private StreamCommands() {}

  static StreamValue required(@Nullable StreamValue stream) {
    if (stream == null) {
      throw new ErrorReply("ERR no such key");
    }
    return stream;
  }

  static void reply(Call call, StreamEntry entry) {
    call.reply.array(2);
    Ids.reply(call, entry.key());
    Decoder words = entry.words();
    int count = words.count();
    call.reply.array(count);
    for (int i = 0; i < count; i++) {
      int length = words.count();
      call.reply.bulk(words.array(), words.skip(length), length);
    }
  }

  private static void add(Call call) {
    Trim trim = new Trim(call);
    boolean creates = true;
    int place = 2;
    for (int before = 0; place != before && place < call.args.count(); ) {
      before = place;
      creates &= !call.args.is(place, "nomkstream");
      place = call.args.is(place, "nomkstream") ? place + 1 : trim.parse(place);
    }
    boolean isAutomatic = place == call.args.count() || call.args.is(place, "*");
    StreamId open = isAutomatic ? null : Ids.withOpenSequence(call, place);
    StreamId exact = isAutomatic || open != null ? null : Ids.exact(call, place);
    trim.check(false);
    int words = call.args.count() - place - 1;
    if (words < 2 || words % 2 == 1) {
      throw ErrorReply.wrongArity("xadd");
    } else if (StreamId.MIN.equals(exact)) {
      throw new ErrorReply("ERR The ID specified in XADD must be greater than 0-0");
    }
    Key key = call.key(1);
    StreamValue old = call.db.find(key, StreamValue.class);
    if (old == null && !creates) {
      call.reply.nil();
      return;
    }
    StreamId id = nextId(call, old == null ? StreamId.MIN : old.state().lastId(), open, exact);
    StreamValue stream = call.db.editOrCreate(key, StreamValue.class);
    stream.update(stream.state().adding(entry(call, id, place + 1)));
    call.db.changed(key, stream, EventClass.STREAM, "xadd");
    trim.apply(key, stream);
    Ids.reply(call, id);
  }

  /** An id follows the last one even if the clock has gone back. */
  private static StreamId nextId(
      Call call, StreamId last, @Nullable StreamId open, @Nullable StreamId exact) {
    if (last.equals(StreamId.MAX)) {
      throw new ErrorReply(
          "ERR The stream has exhausted the last possible ID, unable to add more items");
    } else if (open == null && exact == null) {
      StreamId now = new StreamId(call.db.nowMillis(), 0);
      return now.isAfter(last) ? now : last.next();
    }
    StreamId id =
        exact != null
            ? exact
            : requireNonNull(open).millis() == last.millis()
                ? new StreamId(last.millis(), last.sequence() + 1)
                : open;
    if (!id.isAfter(last)) {
      throw new ErrorReply(
          "ERR The ID specified in XADD is equal or smaller than the target stream top item");
    }
    return id;
  }

  private static StreamEntry entry(Call call, StreamId id, int from) {
    call.budget.borrow(2L * call.args.encodedLength() + (long) WORD_BYTES * call.args.count());
    List<byte[]> words = call.list();
    for (int i = from; i < call.args.count(); i++) {
      words.add(call.args.bytes(i));
    }
    return StreamEntry.of(id, words);
  }

  private static void trim(Call call) {
    Trim trim = new Trim(call);
    for (int place = 2, before = 0; place < call.args.count(); place = trim.parse(place)) {
      if (place == before) {
        throw ErrorReply.syntax();
      }
      before = place;
    }
    trim.check(true);
    StreamValue stream = call.db.edit(call.key(1), StreamValue.class);
    call.reply.integer(stream == null ? 0 : trim.apply(call.key(1), stream));
  }

  /** The ids from this place on. */
  static List<StreamId> ids(Call call, int from) {
    List<StreamId> ids = call.list();
    call.budget.borrow((long) WORD_BYTES * call.args.count());
    for (int i = from; i < call.args.count(); i++) {
      ids.add(Ids.exact(call, i));
    }
    return ids;
  }

  private static void delete(Call call) {
    Key key = call.key(1);
    StreamValue stream = call.db.edit(key, StreamValue.class);
    if (stream == null) {
      call.reply.integer(0);
      return;
    }
    int before = stream.size();
    for (StreamId id : ids(call, 2)) {
      if (stream.find(stream.state().entries(), id) != null) {
        stream.update(stream.state().deleting(id));
      }
    }
    if (stream.size() < before) {
      call.db.changed(key, stream, EventClass.STREAM, "xdel");
    }
    call.reply.integer(before - stream.size());
  }

  private static void setId(Call call) {
    StreamId id = Ids.exact(call, 2);
    long added = -1;
    StreamId maxDeleted = StreamId.MIN;
    for (int i = 3; i < call.args.count(); i += 2) {
      if (call.args.is(i, "entriesadded")) {
        added = call.args.integer(i + 1);
        require(added >= 0, "entries_added must be positive");
      } else if (call.args.is(i, "maxdeletedid")) {
        maxDeleted = Ids.exact(call, i + 1);
        require(
            !maxDeleted.isAfter(id),
            "The ID specified in XSETID is smaller than the provided max_deleted_entry_id");
      } else {
        throw ErrorReply.syntax();
      }
    }
    Key key = call.key(1);
    StreamValue stream = required(call.db.edit(key, StreamValue.class));
    StreamState old = stream.state();
    require(
        !old.maxDeletedId().isAfter(id),
        "The ID specified in XSETID is smaller than current max_deleted_entry_id");
    require(
        old.countAfter(id) == 0,
        "The ID specified in XSETID is smaller than the target stream top item");
    require(
        added < 0 || added >= stream.size(),
        "The entries_added specified in XSETID is smaller than the target stream length");
    stream.update(
        old.withCounts(
            id,
            maxDeleted.equals(StreamId.MIN) ? old.maxDeletedId() : maxDeleted,
            added < 0 ? old.entriesAdded() : added));
    call.db.resized(key, stream);
    call.db.announce(EventClass.STREAM, "xsetid", key);
    call.reply.ok();
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new ErrorReply("ERR " + otherwise);
    }
  }

  private static void range(Call call, boolean reversed) {
    StreamId start = Ids.start(call, reversed ? 3 : 2);
    StreamId end = Ids.end(call, reversed ? 2 : 3);
    long limit = Long.MAX_VALUE;
    for (int i = 4; i < call.args.count(); i += 2) {
      if (!call.args.is(i, "count")) {
        throw ErrorReply.syntax();
      }
      limit = call.args.integer(i + 1);
    }
    StreamValue stream = call.db.find(call.key(1), StreamValue.class);
    if (stream == null) {
      call.reply.array(0);
    } else if (limit <= 0) {
      call.reply.nilArray();
    } else {
      Tree<StreamId, StreamEntry> entries = stream.state().entries();
      int from = stream.rank(entries, start, false);
      int to = stream.rank(entries, end, true);
      int count = Math.clamp(limit, 0, Math.max(0, to - from));
      call.reply.array(count);
      for (int i = 0; i < count; i++) {
        reply(call, stream.at(entries, reversed ? to - 1 - i : from + i));
      }
    }
  }
}
