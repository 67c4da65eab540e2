package dev.curia.redis.command.stream;

import dev.curia.redis.command.Call;
import dev.curia.redis.data.StreamValue;
import dev.curia.redis.events.EventClass;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.stream.ConsumerGroup;
import dev.curia.redis.stream.Delivery;
import dev.curia.redis.stream.GroupConsumer;
import dev.curia.redis.stream.StreamEntry;
import dev.curia.redis.stream.StreamId;
import dev.curia.replication.machine.Key;
import org.jspecify.annotations.Nullable;

/** One command's changes to one consumer group. */
final class GroupEdit {
  final Key key;
  final StreamValue stream;
  private final Call call;
  private ConsumerGroup group;

  private GroupEdit(Call call, Key key, StreamValue stream, ConsumerGroup group) {
    this.call = call;
    this.key = key;
    this.stream = stream;
    this.group = group;
  }

  /** The group that these two arguments name, if there is one. */
  static @Nullable GroupEdit open(Call call, int keyIndex, int groupIndex) {
    Key key = call.key(keyIndex);
    StreamValue stream = call.db.edit(key, StreamValue.class);
    ConsumerGroup group =
        stream == null ? null : stream.find(stream.state().groups(), name(call, groupIndex));
    return stream == null || group == null ? null : new GroupEdit(call, key, stream, group);
  }

  /** The name of a group or a consumer, valid during this call. */
  static Key name(Call call, int index) {
    if (call.args.length(index) > ConsumerGroup.MAX_NAME_BYTES) {
      throw new ErrorReply(
          "ERR the name of a group or consumer may have "
              + ConsumerGroup.MAX_NAME_BYTES
              + " bytes at most");
    }
    return call.name(index);
  }

  static ErrorReply noGroup(Call call, int keyIndex, int groupIndex, String suffix) {
    return new ErrorReply(
        "NOGROUP No such key '%s' or consumer group '%s'%s"
            .formatted(call.args.excerpt(keyIndex), call.args.excerpt(groupIndex), suffix));
  }

  /** The error of a subcommand, whose key exists. */
  static ErrorReply noGroup(Call call) {
    return new ErrorReply(
        "NOGROUP No such consumer group '%s' for key name '%s'"
            .formatted(call.args.excerpt(3), call.args.excerpt(2)));
  }

  ConsumerGroup group() {
    return group;
  }

  void update(ConsumerGroup next) {
    stream.update(next);
    group = next;
  }

  /** Notes that the consumer has asked, and creates it if need be. */
  GroupConsumer seen(Key name, boolean gotAny) {
    GroupConsumer consumer = stream.find(group.consumers(), name);
    if (consumer == null) {
      consumer = new GroupConsumer(name.copy(), 0, -1);
      call.db.announce(EventClass.STREAM, "xgroup-createconsumer", key);
    }
    consumer = consumer.seen(call.db.nowMillis(), gotAny);
    update(group.with(consumer));
    return consumer;
  }

  @Nullable Delivery delivery(StreamId id) {
    return stream.find(group.pending(), id);
  }

  @Nullable StreamEntry entry(StreamId id) {
    return stream.find(stream.state().entries(), id);
  }

  /** Returns whether the entry was pending. */
  boolean acknowledge(StreamId id) {
    boolean isPending = delivery(id) != null;
    if (isPending) {
      update(group.acknowledging(id));
    }
    return isPending;
  }

  void finish() {
    call.db.resized(key, stream);
  }
}
