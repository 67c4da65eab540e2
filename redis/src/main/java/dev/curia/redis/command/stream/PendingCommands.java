package dev.curia.redis.command.stream;

import static dev.curia.redis.command.Command.reads;
import static dev.curia.redis.command.Command.writes;
import static dev.curia.redis.command.KeySpec.FIRST;
import static java.util.Objects.requireNonNull;

import dev.curia.redis.collection.Tree;
import dev.curia.redis.command.Call;
import dev.curia.redis.command.Command;
import dev.curia.redis.data.StreamValue;
import dev.curia.redis.stream.ConsumerGroup;
import dev.curia.redis.stream.Delivery;
import dev.curia.redis.stream.GroupConsumer;
import dev.curia.redis.stream.StreamId;
import java.util.List;
import java.util.stream.IntStream;

/** The commands on the entries that a group has given out. */
public final class PendingCommands {
  public static final List<Command> COMMANDS =
      List.of(
          writes("xack", -4, FIRST, PendingCommands::acknowledge),
          reads("xpending", -3, FIRST, PendingCommands::pending),
          writes("xclaim", -6, FIRST, call -> new Claim(call).named()),
          writes("xautoclaim", -6, FIRST, call -> new Claim(call).automatic()));

  private PendingCommands() {}

  private static void acknowledge(Call call) {
    GroupEdit edit = GroupEdit.open(call, 1, 2);
    int count = 0;
    if (edit != null) {
      for (StreamId id : StreamCommands.ids(call, 3)) {
        count += edit.acknowledge(id) ? 1 : 0;
      }
      edit.finish();
    }
    call.reply.integer(count);
  }

  static long idleMillis(Call call, long sinceMillis) {
    return Math.max(0, call.db.nowMillis() - sinceMillis);
  }

  private static StreamValue streamWithGroup(Call call) {
    StreamValue stream = call.db.find(call.key(1), StreamValue.class);
    if (stream == null || stream.find(stream.state().groups(), GroupEdit.name(call, 2)) == null) {
      throw GroupEdit.noGroup(call, 1, 2, "");
    }
    return stream;
  }

  private static ConsumerGroup group(Call call, StreamValue stream) {
    return requireNonNull(stream.find(stream.state().groups(), call.name(2)));
  }

  private static void pending(Call call) {
    if (call.args.count() == 3) {
      summarize(call);
      return;
    }
    call.expectArguments(5);
    call.expectEnd(9);
    int first = call.args.is(3, "idle") ? 5 : 3;
    long minIdleMillis = first == 5 ? call.args.integer(4) : 0;
    long limit = call.args.integer(first + 2);
    StreamId start = Ids.start(call, first);
    StreamId end = Ids.end(call, first + 1);
    StreamValue stream = streamWithGroup(call);
    ConsumerGroup group = group(call, stream);
    Tree<StreamId, ? extends Tree.Element<StreamId>> ids = group.pending();
    if (first + 3 < call.args.count()) {
      GroupConsumer consumer = stream.find(group.consumers(), GroupEdit.name(call, first + 3));
      ids = consumer == null ? new Tree<StreamId, StreamId>() : consumer.pending();
    }
    List<Delivery> found = call.list();
    for (int rank = stream.rank(ids, start, false), to = stream.rank(ids, end, true);
        rank < to && found.size() < limit;
        rank++) {
      Delivery delivery = requireNonNull(stream.find(group.pending(), stream.at(ids, rank).key()));
      if (idleMillis(call, delivery.millis()) >= minIdleMillis) {
        found.add(delivery);
      }
    }
    call.reply.array(found.size());
    for (Delivery delivery : found) {
      call.reply.array(4);
      Ids.reply(call, delivery.key());
      call.reply.bulk(delivery.consumer().toBytes());
      call.reply.integer(idleMillis(call, delivery.millis()));
      call.reply.integer(delivery.count());
    }
  }

  private static void summarize(Call call) {
    StreamValue stream = streamWithGroup(call);
    ConsumerGroup group = group(call, stream);
    int size = group.pending().size();
    call.reply.array(4);
    call.reply.integer(size);
    if (size == 0) {
      call.reply.nil();
      call.reply.nil();
      call.reply.nilArray();
      return;
    }
    Ids.reply(call, stream.at(group.pending(), 0).key());
    Ids.reply(call, stream.at(group.pending(), size - 1).key());
    List<GroupConsumer> busy = call.list();
    IntStream.range(0, group.consumers().size())
        .mapToObj(rank -> stream.at(group.consumers(), rank))
        .filter(consumer -> consumer.pending().size() > 0)
        .forEach(busy::add);
    call.reply.array(busy.size());
    for (GroupConsumer consumer : busy) {
      call.reply.array(2);
      call.reply.bulk(consumer.key().toBytes());
      call.reply.bulk(consumer.pending().size());
    }
  }
}
