package dev.curia.redis.client;

import dev.curia.redis.resp.Glob;
import dev.curia.replication.machine.Key;
import java.util.Collection;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Who listens to what, at one replica. */
final class Subscriptions {
  /** The three kinds of subscription, which differ in the first letter of their commands. */
  enum Kind {
    CHANNEL(""),
    PATTERN("p"),
    SHARD("s");

    final String prefix;

    Kind(String prefix) {
      this.prefix = prefix;
    }
  }

  /** A channel or a pattern that has subscribers. */
  static final class Topic {
    final byte[] name;
    final @Nullable Glob pattern;
    final Set<Subscriber> subscribers = new LinkedHashSet<>();

    private Topic(Kind kind, Key name) {
      this.name = name.toBytes();
      this.pattern = kind == Kind.PATTERN ? new Glob(this.name) : null;
    }
  }

  private final Map<Kind, Map<Key, Topic>> topics = new EnumMap<>(Kind.class);

  private Map<Key, Topic> byName(Kind kind) {
    return topics.computeIfAbsent(kind, absent -> new LinkedHashMap<>());
  }

  Collection<Topic> topics(Kind kind) {
    return byName(kind).values();
  }

  Set<Subscriber> subscribers(Kind kind, Key name) {
    Topic topic = byName(kind).get(name);
    return topic == null ? Set.of() : topic.subscribers;
  }

  void add(Kind kind, Key name, Subscriber subscriber) {
    byName(kind).computeIfAbsent(name, absent -> new Topic(kind, name)).subscribers.add(subscriber);
  }

  void remove(Kind kind, Key name, Subscriber subscriber) {
    Set<Subscriber> subscribers = subscribers(kind, name);
    subscribers.remove(subscriber);
    if (subscribers.isEmpty()) {
      byName(kind).remove(name);
    }
  }

  /** Returns the number of subscriptions that the message reached. */
  int publish(boolean shard, byte[] channel, byte[] message) {
    Kind kind = shard ? Kind.SHARD : Kind.CHANNEL;
    Set<Subscriber> direct = subscribers(kind, Key.wrap(channel));
    direct.forEach(subscriber -> subscriber.receive(kind, channel, channel, message));
    int reached = direct.size();
    if (shard) {
      return reached;
    }
    for (Topic topic : topics(Kind.PATTERN)) {
      if (topic.pattern != null && topic.pattern.matches(channel)) {
        topic.subscribers.forEach(one -> one.receive(Kind.PATTERN, topic.name, channel, message));
        reached += topic.subscribers.size();
      }
    }
    return reached;
  }
}
