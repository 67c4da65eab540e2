package dev.curia.redis.client.push;

import static java.util.Objects.requireNonNull;

import dev.curia.redis.budget.Budget;
import dev.curia.redis.budget.Cost;
import dev.curia.redis.budget.OverBudget;
import dev.curia.redis.client.shared.ClusterView;
import dev.curia.redis.events.Audience;
import dev.curia.redis.events.TopicKind;
import dev.curia.redis.resp.Glob;
import dev.curia.replication.machine.Key;
import dev.curia.server.port.Scheduler;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Who listens to what, at one replica. */
public final class Subscriptions implements Audience {

  /** A connection that has subscribed. */
  public interface Recipient {
    boolean resp3();

    /** Takes a message, and tells whether it can keep up. */
    boolean receive(SharedBytes message);

    /** Ends a connection that has missed messages, which is how Redis tells that. */
    void drop(String why);
  }

  /** A channel or a pattern that has subscribers. */
  private static final class Topic {
    final byte[] name;
    final @Nullable Glob pattern;

    /** Each with the change that must have its place in the order before it hears anything. */
    final Map<Recipient, Long> subscribers = new LinkedHashMap<>();

    private Topic(TopicKind kind, Key name, Budget budget) {
      this.name = name.toBytes();
      this.pattern = kind == TopicKind.PATTERN ? new Glob(this.name, budget) : null;
    }
  }

  /** What handing out messages may take between two looks at the sockets. */
  private static final long MAX_WORK = 150 * Cost.MILLISECOND;

  /** What the messages take that some subscriber has yet to be sent. */
  public long heldBytes;

  private final Map<TopicKind, Map<Key, Topic>> topics = new EnumMap<>(TopicKind.class);

  /** It depends on who subscribes here, so no request can be charged for it. */
  private final Budget budget = new Budget();

  private final Scheduler scheduler;
  private Publication.Fate fate = new Publication.Fate();

  public final Registrar registrar;

  public Subscriptions(ClusterView cluster, Scheduler scheduler) {
    this.scheduler = scheduler;
    registrar = new Registrar(cluster, scheduler, this);
  }

  /** The request that published since the last call was kept, or taken back. */
  public void settle(boolean kept) {
    fate.isTakenBack = !kept;
    fate = new Publication.Fate();
  }

  private Map<Key, Topic> byName(TopicKind kind) {
    return topics.computeIfAbsent(kind, absent -> new LinkedHashMap<>());
  }

  /** The number of topics that have a subscriber here. */
  public int size(TopicKind kind) {
    return byName(kind).size();
  }

  @Override
  public void forEach(TopicKind kind, Consumer<Key> visitor) {
    byName(kind).keySet().forEach(visitor);
  }

  @Override
  public long count(TopicKind kind, Key name) {
    Topic topic = byName(kind).get(name);
    return topic == null ? 0 : Math.max(1, topic.subscribers.size());
  }

  /** Returns the {@link Registrar}'s number of the change. */
  public long add(TopicKind kind, Key name, Recipient subscriber) {
    Topic topic = byName(kind).computeIfAbsent(name, _ -> new Topic(kind, name, budget));
    long change = registrar.changed(kind, name);
    topic.subscribers.put(subscriber, change);
    return change;
  }

  /** Tells the other replicas this, or takes it back. */
  void note(Key note, boolean holds) {
    if (holds) {
      byName(TopicKind.NOTE).put(note, new Topic(TopicKind.NOTE, note, budget));
    } else {
      byName(TopicKind.NOTE).remove(note);
    }
    registrar.changed(TopicKind.NOTE, note);
  }

  /** Returns the {@link Registrar}'s number of the change. */
  public long remove(TopicKind kind, Key name, Recipient subscriber) {
    Map<Recipient, Long> subscribers = requireNonNull(byName(kind).get(name)).subscribers;
    subscribers.remove(subscriber);
    if (subscribers.isEmpty()) {
      byName(kind).remove(name);
    }
    return registrar.changed(kind, name);
  }

  /** Returns the number of subscriptions that the message reached. */
  public int publish(TopicKind kind, byte[] channel, byte[] message) {
    Topic direct = byName(kind).get(Key.wrap(channel));
    Collection<Topic> patterns =
        kind == TopicKind.SHARD ? List.of() : byName(TopicKind.PATTERN).values();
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
      reached += handOut(publication, TopicKind.PATTERN, topic, channel, drops);
    }
    drops.forEach(Runnable::run);
    return reached;
  }

  private int handOut(
      Publication publication, TopicKind kind, Topic topic, byte[] channel, List<Runnable> drops) {
    try {
      if (topic.pattern != null && !topic.pattern.matches(channel)) {
        return 0;
      }
      budget.spend(
          2 * Cost.LOOKUP + topic.name.length + (long) Cost.ELEMENT * topic.subscribers.size());
    } catch (OverBudget tooMuch) {
      topic
          .subscribers
          .keySet()
          .forEach(one ->
              drops.add(() -> one.drop("since messages come faster than they can be handed out")));
      return 0;
    }
    @Nullable SharedBytes[] byProtocol = new SharedBytes[2];
    for (Map.Entry<Recipient, Long> subscription : topic.subscribers.entrySet()) {
      if (subscription.getValue() > registrar.ordered) {
        // This replica lags, and the message may be older than the subscription.
        continue;
      }
      Recipient subscriber = subscription.getKey();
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
