package dev.curia.redis.command.stream;

import static dev.curia.redis.command.Command.Flag.BLOCKS;
import static dev.curia.redis.command.Command.blocks;
import static dev.curia.redis.command.Command.reads;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.curia.redis.collection.Tree;
import dev.curia.redis.command.BlockingWait;
import dev.curia.redis.command.Call;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.KeySpec;
import dev.curia.redis.data.StreamValue;
import dev.curia.redis.data.Value;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Reply;
import dev.curia.redis.resp.Request;
import dev.curia.redis.stream.ConsumerGroup;
import dev.curia.redis.stream.StreamEntry;
import dev.curia.redis.stream.StreamId;
import dev.curia.redis.stream.StreamState;
import dev.curia.replication.machine.Key;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One XREAD or XREADGROUP. */
public final class StreamRead {
  public static final List<Command> COMMANDS =
      List.of(
          reads("xread", -4, StreamRead::declare, call -> new StreamRead(call, false).read())
              .with(BLOCKS),
          blocks(
              "xreadgroup",
              -7,
              StreamRead::declare,
              call -> new StreamRead(call, true).readGroup()));

  private final Call call;
  private final Request args;
  private long limit = Long.MAX_VALUE;
  private long timeoutMillis = -1;
  private int groupPlace;
  private boolean needsNoAcknowledgement;
  private int firstKey;
  private final int keyCount;

  /** What each stream has to give, in order: entries, or the ids of those that were deleted. */
  private record Found(int keyIndex, List<Tree.Element<StreamId>> entries) {}

  /** An entry past the id that the reader has for its key. Every such reader gets it. */
  private record EntryAfter(Map<Key, StreamId> ids) implements BlockingWait.Need {
    @Override
    public long supply(Key key, @Nullable Value value) {
      return value instanceof StreamValue stream
              && stream.state().countAfter(requireNonNull(ids.get(key))) > 0
          ? Long.MAX_VALUE
          : 0;
    }

    @Override
    public boolean isShared() {
      return true;
    }
  }

  /** An entry that the group has not given out. If the group is gone, all must hear of that. */
  private record EntryFor(Key group) implements BlockingWait.Need {
    @Override
    public long supply(Key key, @Nullable Value value) {
      StreamState stream = value instanceof StreamValue stored ? stored.state() : StreamState.EMPTY;
      ConsumerGroup found = stream.groups().find(group);
      return found == null ? Long.MAX_VALUE : stream.countAfter(found.lastId());
    }

    @Override
    public boolean needsKey() {
      return true;
    }
  }

  private StreamRead(Call call, boolean inGroup) {
    this.call = call;
    args = call.args;
    for (int i = 1; i < args.count() && firstKey == 0; i = pastOption(args, i)) {
      if (pastOption(args, i) > args.count()) {
        throw ErrorReply.syntax();
      }
      takeOption(i, inGroup);
    }
    if (firstKey == 0 || firstKey == args.count()) {
      throw ErrorReply.syntax();
    } else if ((args.count() - firstKey) % 2 == 1) {
      throw new ErrorReply(
          "ERR Unbalanced '%s' list of streams: for each stream key an ID or '%s' must be specified."
              .formatted(args.word(0), inGroup ? ">" : "$"));
    } else if (inGroup && groupPlace == 0) {
      throw new ErrorReply("ERR Missing GROUP option for XREADGROUP");
    }
    keyCount = (args.count() - firstKey) / 2;
  }

  private static int pastOption(Request args, int index) {
    return index
        + (args.is(index, "group")
            ? 3
            : args.is(index, "count") || args.is(index, "block") ? 2 : 1);
  }

  private static void declare(Request request, KeySpec.Declaration declaration) {
    int place = 1;
    while (place < request.count() && !request.is(place, "streams")) {
      place = pastOption(request, place);
    }
    new KeySpec.Range(place + 1, place + Math.max(0, request.count() - place - 1) / 2, 1)
        .declare(request, declaration);
  }

  private void takeOption(int index, boolean inGroup) {
    String option = args.word(index);
    if (!inGroup && (option.equals("group") || option.equals("noack"))) {
      throw new ErrorReply(
          "ERR The "
              + option.toUpperCase(Locale.ROOT)
              + " option is only supported by XREADGROUP. You called XREAD instead.");
    }
    switch (option) {
      case "count" ->
          limit = args.integer(index + 1) > 0 ? args.integer(index + 1) : Long.MAX_VALUE;
      case "block" -> {
        timeoutMillis =
            args.integer(
                index + 1, Long.MIN_VALUE, "ERR timeout is not an integer or out of range");
        if (timeoutMillis < 0 || timeoutMillis > Long.MAX_VALUE - call.db.nowMillis()) {
          throw new ErrorReply(
              "ERR timeout is " + (timeoutMillis < 0 ? "negative" : "out of range"));
        }
      }
      case "group" -> groupPlace = index + 1;
      case "noack" -> needsNoAcknowledgement = true;
      case "streams" -> firstKey = index + 1;
      default -> throw ErrorReply.syntax();
    }
  }

  private void read() {
    List<StreamId> ids = call.list();
    List<Found> found = call.list();
    for (int i = firstKey; i < firstKey + keyCount; i++) {
      StreamValue stream = call.db.find(call.key(i), StreamValue.class);
      ids.add(idAfterWhich(i + keyCount, stream == null ? StreamState.EMPTY : stream.state()));
      List<Tree.Element<StreamId>> entries =
          stream == null ? List.of() : entriesAfter(stream, ids.getLast());
      if (!entries.isEmpty()) {
        found.add(new Found(i, entries));
      }
    }
    if (!found.isEmpty() || !mayWait()) {
      reply(found);
      return;
    }
    // "$" must keep meaning what it means now, or the entry that wakes the reader would be passed
    // over.
    List<byte[]> retry = call.list();
    Map<Key, StreamId> byKey = call.map();
    for (int i = 0; i < args.count(); i++) {
      int stream = i - firstKey - keyCount;
      retry.add(stream < 0 ? args.bytes(i) : ids.get(stream).toString().getBytes(ISO_8859_1));
      if (stream >= 0) {
        Key key = call.key(i - keyCount).copy();
        StreamId other = byKey.getOrDefault(key, StreamId.MAX);
        byKey.put(key, other.isAfter(ids.get(stream)) ? ids.get(stream) : other);
      }
    }
    call.block(
        new BlockingWait(
            keys(),
            new EntryAfter(byKey),
            timeoutMillis,
            null,
            Request.of(retry, Integer.MAX_VALUE, call.budget)));
  }

  private StreamId idAfterWhich(int index, StreamState stream) {
    if (args.is(index, ">")) {
      throw new ErrorReply(
          "ERR The > ID can be specified only when calling XREADGROUP using the GROUP <group> <consumer> option.");
    } else if (args.is(index, "+") && stream.entries().size() > 0) {
      return stream.entries().at(stream.entries().size() - 1).key().previous();
    }
    return args.is(index, "$") || args.is(index, "+") ? stream.lastId() : Ids.exact(call, index);
  }

  private List<Tree.Element<StreamId>> entriesAfter(StreamValue stream, StreamId id) {
    List<Tree.Element<StreamId>> entries = call.list();
    Tree<StreamId, StreamEntry> all = stream.state().entries();
    for (int rank = stream.rank(all, id, true);
        rank < all.size() && entries.size() < limit;
        rank++) {
      entries.add(stream.at(all, rank));
    }
    return entries;
  }

  private void readGroup() {
    Key consumer = GroupEdit.name(call, groupPlace + 1);
    for (int i = firstKey; i < firstKey + keyCount; i++) {
      open(i);
      if (args.is(i + keyCount, "$")) {
        throw new ErrorReply(
            "ERR The $ ID is meaningless in the context of XREADGROUP: you want to read the history of this consumer by specifying a proper ID, or use the > ID to get new messages. The $ ID would just return an empty result set.");
      } else if (!args.is(i + keyCount, ">")) {
        Ids.exact(call, i + keyCount);
      }
    }
    List<Found> found = call.list();
    for (int i = firstKey; i < firstKey + keyCount; i++) {
      GroupEdit edit = open(i);
      boolean wantsNew = args.is(i + keyCount, ">");
      List<Tree.Element<StreamId>> entries =
          wantsNew
              ? deliverNew(edit, consumer)
              : deliverAgain(edit, consumer, Ids.exact(call, i + keyCount));
      edit.finish();
      if (!wantsNew || !entries.isEmpty()) {
        found.add(new Found(i, entries));
      }
    }
    if (found.isEmpty() && mayWait()) {
      call.block(
          new BlockingWait(
              keys(), new EntryFor(call.name(groupPlace).copy()), timeoutMillis, null, null));
    } else {
      reply(found);
    }
  }

  private GroupEdit open(int keyIndex) {
    GroupEdit edit = GroupEdit.open(call, keyIndex, groupPlace);
    if (edit == null) {
      throw GroupEdit.noGroup(call, keyIndex, groupPlace, " in XREADGROUP with GROUP option");
    }
    return edit;
  }

  private List<Tree.Element<StreamId>> deliverNew(GroupEdit edit, Key consumer) {
    List<Tree.Element<StreamId>> entries = entriesAfter(edit.stream, edit.group().lastId());
    edit.seen(consumer, !entries.isEmpty() && !needsNoAcknowledgement);
    for (Tree.Element<StreamId> entry : entries) {
      StreamId id = entry.key();
      ConsumerGroup moved =
          edit.group().movedTo(id, edit.stream.state().entriesReadAfter(edit.group(), id));
      edit.update(
          needsNoAcknowledgement ? moved : moved.delivering(id, consumer, call.db.nowMillis(), 1));
    }
    return entries;
  }

  private List<Tree.Element<StreamId>> deliverAgain(GroupEdit edit, Key consumer, StreamId after) {
    Tree<StreamId, StreamId> pending = edit.seen(consumer, false).pending();
    List<Tree.Element<StreamId>> entries = call.list();
    for (int rank = edit.stream.rank(pending, after, true);
        rank < pending.size() && entries.size() < limit;
        rank++) {
      StreamId id = edit.stream.at(pending, rank);
      StreamEntry entry = edit.entry(id);
      entries.add(entry == null ? id : entry);
      if (entry != null) {
        edit.update(
            edit.group()
                .delivering(
                    id,
                    consumer,
                    call.db.nowMillis(),
                    requireNonNull(edit.delivery(id)).count() + 1));
      }
    }
    return entries;
  }

  private boolean mayWait() {
    return timeoutMillis >= 0 && call.origin == Call.Origin.CLIENT;
  }

  private List<Key> keys() {
    List<Key> keys = call.list();
    for (int i = firstKey; i < firstKey + keyCount; i++) {
      call.budget.copy(args.length(i));
      keys.add(call.key(i).copy());
    }
    return keys;
  }

  private void reply(List<Found> found) {
    Reply reply = call.reply;
    if (found.isEmpty()) {
      reply.nilArray();
    } else if (reply.resp3()) {
      reply.map(found.size());
    } else {
      reply.array(found.size());
    }
    for (Found stream : found) {
      if (!reply.resp3()) {
        reply.array(2);
      }
      call.echo(stream.keyIndex);
      reply.array(stream.entries.size());
      for (Tree.Element<StreamId> element : stream.entries) {
        if (element instanceof StreamEntry entry) {
          StreamCommands.reply(call, entry);
        } else {
          reply.array(2);
          Ids.reply(call, element.key());
          reply.nilArray();
        }
      }
    }
  }
}
