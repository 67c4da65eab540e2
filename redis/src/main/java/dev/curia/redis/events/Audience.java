package dev.curia.redis.events;

import dev.curia.replication.machine.Key;
import java.util.function.Consumer;

/** Who subscribes to what, as PUBSUB tells it. */
public interface Audience {
  long count(TopicKind kind, Key name);

  /** Visits each topic that has a subscriber, at least once. */
  void forEach(TopicKind kind, Consumer<Key> visitor);
}
