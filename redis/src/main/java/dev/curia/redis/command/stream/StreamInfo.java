package dev.curia.redis.command.stream;

import static dev.curia.redis.command.Command.reads;
import static java.util.Objects.requireNonNull;

import dev.curia.redis.collection.Tree;
import dev.curia.redis.command.Call;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.KeySpec;
import dev.curia.redis.data.StreamValue;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Reply;
import dev.curia.redis.stream.ConsumerGroup;
import dev.curia.redis.stream.Delivery;
import dev.curia.redis.stream.StreamId;
import dev.curia.redis.stream.StreamState;
import dev.curia.replication.machine.Key;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;

/** One XINFO. */
public final class StreamInfo {
  private static final KeySpec KEY = KeySpec.at(2);

  public static final List<Command> COMMANDS =
      List.of(
          reads("xinfo|stream", -3, KEY, call -> new StreamInfo(call).stream()),
          reads("xinfo|groups", 3, KEY, call -> new StreamInfo(call).groups()),
          reads("xinfo|consumers", 4, KEY, call -> new StreamInfo(call).consumers()));

  private static final int USUAL_LIMIT = 10;
  private static final int NODE_ENTRIES = 100;

  private final Call call;
  private final Reply reply;
  private final StreamValue stream;
  private final StreamState state;
  private long limit = USUAL_LIMIT;

  private StreamInfo(Call call) {
    this.call = call;
    reply = call.reply;
    stream = StreamCommands.required(call.db.find(call.key(2), StreamValue.class));
    state = stream.state();
  }

  private void field(String name, long number) {
    reply.bulk(name);
    reply.integer(number);
  }

  private void field(String name, StreamId id) {
    reply.bulk(name);
    Ids.reply(call, id);
  }

  private void field(String name, OptionalLong number) {
    reply.bulk(name);
    number.ifPresentOrElse(reply::integer, reply::nil);
  }

  private void name(Key name) {
    reply.bulk("name");
    reply.bulk(name.toBytes());
  }

  private <K extends Comparable<K>, T extends Tree.Element<K>> void list(
      Tree<K, T> tree, long most, Consumer<T> each) {
    int count = (int) Math.min(tree.size(), most);
    reply.array(count);
    for (int rank = 0; rank < count; rank++) {
      each.accept(stream.at(tree, rank));
    }
  }

  private void stream() {
    boolean isFull = call.args.count() > 3;
    if (isFull
        && (!call.args.is(3, "full")
            || (call.args.count() != 4 && (call.args.count() != 6 || !call.args.is(4, "count"))))) {
      throw new ErrorReply(
          "ERR unknown subcommand or wrong number of arguments for '"
              + call.args.excerpt(1)
              + "'. Try XINFO HELP.");
    } else if (call.args.count() == 6 && call.args.integer(5) >= 0) {
      limit = call.args.integer(5) == 0 ? Long.MAX_VALUE : call.args.integer(5);
    }
    reply.map(isFull ? 9 : 10);
    field("length", stream.size());
    // There is no such tree here, so these two are what Redis would have for small entries.
    field("radix-tree-keys", Math.ceilDiv(stream.size(), NODE_ENTRIES));
    field("radix-tree-nodes", Math.ceilDiv(stream.size(), NODE_ENTRIES) + 1L);
    field("last-generated-id", state.lastId());
    field("max-deleted-entry-id", state.maxDeletedId());
    field("entries-added", state.entriesAdded());
    field("recorded-first-entry-id", state.firstId());
    if (isFull) {
      reply.bulk("entries");
      list(state.entries(), limit, entry -> StreamCommands.reply(call, entry));
      reply.bulk("groups");
      list(state.groups(), Long.MAX_VALUE, this::inFull);
    } else {
      field("groups", state.groups().size());
      end("first-entry", 0);
      end("last-entry", stream.size() - 1);
    }
  }

  private void end(String name, int rank) {
    reply.bulk(name);
    if (stream.size() == 0) {
      reply.nil();
    } else {
      StreamCommands.reply(call, stream.at(state.entries(), rank));
    }
  }

  private void progress(ConsumerGroup group) {
    field("last-delivered-id", group.lastId());
    field(
        "entries-read",
        group.entriesRead() == ConsumerGroup.UNKNOWN
            ? OptionalLong.empty()
            : OptionalLong.of(group.entriesRead()));
    field("lag", state.lag(group));
  }

  private void inFull(ConsumerGroup group) {
    reply.map(7);
    name(group.key());
    progress(group);
    field("pel-count", group.pending().size());
    reply.bulk("pending");
    list(group.pending(), limit, delivery -> delivery(delivery, true));
    reply.bulk("consumers");
    list(
        group.consumers(),
        Long.MAX_VALUE,
        consumer -> {
          reply.map(5);
          name(consumer.key());
          field("seen-time", consumer.seenMillis());
          field("active-time", consumer.activeMillis());
          field("pel-count", consumer.pending().size());
          reply.bulk("pending");
          list(
              consumer.pending(),
              limit,
              id -> delivery(requireNonNull(stream.find(group.pending(), id)), false));
        });
  }

  private void delivery(Delivery delivery, boolean withConsumer) {
    reply.array(withConsumer ? 4 : 3);
    Ids.reply(call, delivery.key());
    if (withConsumer) {
      reply.bulk(delivery.consumer().toBytes());
    }
    reply.integer(delivery.millis());
    reply.integer(delivery.count());
  }

  private void groups() {
    list(
        state.groups(),
        Long.MAX_VALUE,
        group -> {
          reply.map(6);
          name(group.key());
          field("consumers", group.consumers().size());
          field("pending", group.pending().size());
          progress(group);
        });
  }

  private void consumers() {
    ConsumerGroup group = stream.find(state.groups(), GroupEdit.name(call, 3));
    if (group == null) {
      throw GroupEdit.noGroup(call);
    }
    list(
        group.consumers(),
        Long.MAX_VALUE,
        consumer -> {
          reply.map(4);
          name(consumer.key());
          field("pending", consumer.pending().size());
          field("idle", PendingCommands.idleMillis(call, consumer.seenMillis()));
          field(
              "inactive",
              consumer.activeMillis() < 0
                  ? -1
                  : PendingCommands.idleMillis(call, consumer.activeMillis()));
        });
  }
}
