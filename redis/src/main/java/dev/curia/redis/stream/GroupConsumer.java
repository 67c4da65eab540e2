package dev.curia.redis.stream;

import dev.curia.redis.collection.Tree;
import dev.curia.replication.machine.Key;

/**
 * One reader of a group.
 *
 * @param seenMillis when it last asked for entries
 * @param activeMillis when it last got any, or -1
 * @param pending the ids of its {@link Delivery deliveries}
 */
public record GroupConsumer(
    Key key, long seenMillis, long activeMillis, Tree<StreamId, StreamId> pending)
    implements Tree.Element<Key> {
  public GroupConsumer(Key key, long seenMillis, long activeMillis) {
    this(key, seenMillis, activeMillis, new Tree<>());
  }

  /** This consumer, once it has asked at this time. */
  public GroupConsumer seen(long millis, boolean gotAny) {
    return new GroupConsumer(key, millis, gotAny ? millis : activeMillis, pending);
  }

  GroupConsumer holding(Tree<StreamId, StreamId> ids) {
    return new GroupConsumer(key, seenMillis, activeMillis, ids);
  }

  @Override
  public long bytes() {
    return 160L + key.length() + pending.bytes();
  }
}
