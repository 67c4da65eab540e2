package dev.curia.redis.stream;

import dev.curia.redis.collection.Tree;
import dev.curia.replication.machine.Key;

/**
 * An entry that a consumer has been given and has not acknowledged.
 *
 * @param millis when it was last given out
 * @param count how often
 */
public record Delivery(StreamId key, Key consumer, long millis, long count)
    implements Tree.Element<StreamId> {
  @Override
  public long bytes() {
    return 112;
  }
}
