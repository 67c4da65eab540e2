package dev.curia.redis.client.shared;

import dev.curia.redis.budget.Budget;
import dev.curia.redis.budget.Cost;
import dev.curia.redis.budget.OverBudget;
import dev.curia.redis.resp.Glob;
import dev.curia.replication.machine.Key;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Who listens to what, at one replica. */
public final class Subscriptions {
  /** The three kinds of subscription, which differ in the first letter of their commands. */
  public enum Kind {
    CHANNEL(""),
    PATTERN("p"),
    SHARD("s");

    public final String prefix;

    Kind(String prefix) {
      this.prefix = prefix;
    }
  }

  /** A connection that has subscribed. */
  public interface Recipient {
    boolean resp3();

    /** Takes a message, and tells whether it can keep up. */
    boolean receive(SharedBytes message);

    /** Ends a connection that has missed messages, which is how Redis tells that. */
    void drop(String why);
  }

  /** A channel or a pattern that has subscribers. */
  public static final class Topic {
    public final byte[] name;
    final @Nullable Glob pattern;
    final Set<Recipient> subscribers = new LinkedHashSet<>();

    private Topic(Kind kind, Key name, Budget budget) {
      this.name = name.toBytes();
      this.pattern = kind == Kind.PATTERN ? new Glob(this.name, budget) : null;
    }
  }

  /** What handing out messages may take between two looks at the sockets. */
  private static final long MAX_WORK = 150 * Cost.MILLISECOND;

  /** What the messages take that some subscriber has yet to be sent. */
  public long heldBytes;

  private final Map<Kind, Map<Key, Topic>> topics = new EnumMap<>(Kind.class);

  /** It depends on who subscribes here, so no request can be charged for it. */
  private final Budget budget = new Budget();

  private final Scheduler scheduler;
  private Publication.Fate fate = new Publication.Fate();

  Subscriptions(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  /** The request that published since the last call was kept, or taken back. */
  public void settle(boolean kept) {
    fate.isTakenBack = !kept;
    fate = new Publication.Fate();
  }

  private Map<Key, Topic> byName(Kind kind) {
    return topics.computeIfAbsent(kind, absent -> new LinkedHashMap<>());
  }

  public Collection<Topic> topics(Kind kind) {
    return byName(kind).values();
  }

  public Set<Recipient> subscribers(Kind kind, Key name) {
    Topic topic = byName(kind).get(name);
    return topic == null ? Set.of() : topic.subscribers;
  }

  public void add(Kind kind, Key name, Recipient subscriber) {
    byName(kind)
        .computeIfAbsent(name, absent -> new Topic(kind, name, budget))
        .subscribers
        .add(subscriber);
  }

  public void remove(Kind kind, Key name, Recipient subscriber) {
    Set<Recipient> subscribers = subscribers(kind, name);
    subscribers.remove(subscriber);
    if (subscribers.isEmpty()) {
      byName(kind).remove(name);
    }
  }

  /** Returns the number of subscriptions that the message reached. */
  public int publish(boolean shard, byte[] channel, byte[] message) {
    Kind kind = shard ? Kind.SHARD : Kind.CHANNEL;
    Topic direct = byName(kind).get(Key.wrap(channel));
    Collection<Topic> patterns = shard ? List.of() : topics(Kind.PATTERN);
    if (direct == null && patterns.isEmpty()) {
      return 0;
    }
    if (budget.work() == 0) {
      budget.allow(MAX_WORK, Budget.NO_LIMIT);
      scheduler.soon(() -> budget.start(() -> {}));
    }
    Publication publication = new Publication(this, fate, channel, message);
    List<Runnable> drops = new ArrayList<>(0);
    int reached = direct == null ? 0 : handOut(publication, kind, direct, channel, drops);
    for (Topic topic : patterns) {
      reached += handOut(publication, Kind.PATTERN, topic, channel, drops);
    }
    drops.forEach(Runnable::run);
    return reached;
  }

  private int handOut(
      Publication publication, Kind kind, Topic topic, byte[] channel, List<Runnable> drops) {
    try {
      if (topic.pattern != null && !topic.pattern.matches(channel)) {
        return 0;
      }
      budget.spend(
          2 * Cost.LOOKUP + topic.name.length + (long) Cost.ELEMENT * topic.subscribers.size());
    } catch (OverBudget tooMuch) {
      topic.subscribers.forEach(one ->
          drops.add(() -> one.drop("since messages come faster than they can be handed out")));
      return 0;
    }
    @Nullable SharedBytes[] byProtocol = new SharedBytes[2];
    for (Recipient subscriber : topic.subscribers) {
      int protocol = subscriber.resp3() ? 1 : 0;
      SharedBytes message = byProtocol[protocol];
      if (message == null) {
        message = publication.message(kind, topic.name, subscriber.resp3());
        byProtocol[protocol] = message;
      }
      if (!subscriber.receive(message)) {
        drops.add(() -> subscriber.drop("which is 32 MiB behind"));
      }
    }
    return topic.subscribers.size();
  }
}
