package dev.curia.redis.stream;

import static java.util.Objects.requireNonNull;

import dev.curia.redis.collection.Tree;
import dev.curia.replication.machine.Key;

/**
 * Consumers that share a stream's entries. Each pending entry belongs to exactly one of them.
 *
 * @param lastId the last entry that was given out
 * @param entriesRead how many entries the stream ever had up to that one, or {@link #UNKNOWN}
 */
public record ConsumerGroup(
    Key key,
    StreamId lastId,
    long entriesRead,
    Tree<StreamId, Delivery> pending,
    Tree<Key, GroupConsumer> consumers)
    implements Tree.Element<Key> {
  /** A count that deletions have made impossible to tell. */
  public static final long UNKNOWN = -1;

  /** The most bytes in the name of a group or of a consumer. */
  public static final int MAX_NAME_BYTES = 4096;

  public ConsumerGroup(Key key, StreamId lastId, long entriesRead) {
    this(key, lastId, entriesRead, new Tree<>(), new Tree<>());
  }

  public ConsumerGroup movedTo(StreamId id, long read) {
    return new ConsumerGroup(key, id, read, pending, consumers);
  }

  /** With a new consumer, or one whose times have changed. */
  public ConsumerGroup with(GroupConsumer consumer) {
    return new ConsumerGroup(key, lastId, entriesRead, pending, consumers.with(consumer));
  }

  /** With the entry pending at a consumer that exists, and at no other. */
  public ConsumerGroup delivering(StreamId id, Key name, long millis, long count) {
    Tree<Key, GroupConsumer> others = released(id);
    GroupConsumer consumer = requireNonNull(others.find(name));
    return new ConsumerGroup(
        key,
        lastId,
        entriesRead,
        pending.with(new Delivery(id, consumer.key(), millis, count)),
        others.with(consumer.holding(consumer.pending().with(id))));
  }

  /** Without a consumer that has nothing pending. */
  public ConsumerGroup withoutConsumer(Key name) {
    return new ConsumerGroup(key, lastId, entriesRead, pending, consumers.without(name));
  }

  public ConsumerGroup acknowledging(StreamId id) {
    return new ConsumerGroup(key, lastId, entriesRead, pending.without(id), released(id));
  }

  private Tree<Key, GroupConsumer> released(StreamId id) {
    Delivery old = pending.find(id);
    if (old == null) {
      return consumers;
    }
    GroupConsumer holder = requireNonNull(consumers.find(old.consumer()));
    return consumers.with(holder.holding(holder.pending().without(id)));
  }

  @Override
  public long bytes() {
    return 208L + key.length() + pending.bytes() + consumers.bytes();
  }
}
