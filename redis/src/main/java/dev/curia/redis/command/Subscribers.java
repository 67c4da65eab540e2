package dev.curia.redis.command;

import dev.curia.redis.budget.Budget;
import dev.curia.redis.budget.Cost;
import dev.curia.redis.budget.OverBudget;
import dev.curia.redis.data.HashValue;
import dev.curia.redis.data.Keyspace;
import dev.curia.redis.data.Value;
import dev.curia.redis.events.Audience;
import dev.curia.redis.events.EventClass;
import dev.curia.redis.events.TopicKind;
import dev.curia.redis.key.StoredKeys;
import dev.curia.redis.resp.Glob;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.StateView;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * How many subscribers each replica has, as part of the replicated state. So counts cover the
 * cluster, and a subscription has a place in the order of messages.
 *
 * <p>One hash has each replica's token, which it changes when it tells everything anew. A hash for
 * each replica and kind has the counts, so that a dead replica's go at once.
 */
public final class Subscribers implements Audience {
  /** Costly patterns must not keep anyone from publishing. Those past this go uncounted. */
  private static final long PATTERN_WORK = 4 * Cost.MILLISECOND;

  private final Keyspace db;
  private final Budget patternBudget = new Budget();

  Subscribers(Keyspace db) {
    this.db = db;
  }

  /** A replica's token in this state, or 0. */
  public static long token(StateView<Value> state, Key replica) {
    return state.get(StoredKeys.SUBSCRIBERS) instanceof HashValue replicas
        ? number(replicas.peekValue(replica))
        : 0;
  }

  /** The replicas that have a token in this state. */
  public static List<Key> replicas(StateView<Value> state) {
    return state.get(StoredKeys.SUBSCRIBERS) instanceof HashValue replicas
        ? replicas.peekNames()
        : List.of();
  }

  /** Whether the replica has told this of itself. */
  public static boolean hasNote(StateView<Value> state, Key replica, Key note) {
    return state.get(StoredKeys.subscribers(TopicKind.NOTE.letter, replica))
            instanceof HashValue notes
        && notes.peekValue(note) != null;
  }

  /** Whether any replica has told anything of itself. */
  public static boolean hasNotes(StateView<Value> state) {
    return replicas(state).stream()
        .anyMatch(
            replica -> state.get(StoredKeys.subscribers(TopicKind.NOTE.letter, replica)) != null);
  }

  private static long number(byte @Nullable [] stored) {
    return stored == null ? 0 : new Decoder(stored).varint();
  }

  public long token(Key replica) {
    HashValue replicas = db.find(StoredKeys.SUBSCRIBERS, HashValue.class);
    return replicas == null ? 0 : number(replicas.value(replica));
  }

  /** Forgets a replica's counts, and gives it a new token, or none for 0. */
  public void reset(Key replica, long token) {
    for (TopicKind kind : TopicKind.values()) {
      db.delete(StoredKeys.subscribers(kind.letter, replica));
    }
    set(StoredKeys.SUBSCRIBERS, replica, token);
  }

  public void set(Key replica, TopicKind kind, Key topic, long count) {
    set(StoredKeys.subscribers(kind.letter, replica), topic, count);
  }

  private void set(Key key, Key field, long number) {
    HashValue hash = db.editOrCreate(key, HashValue.class);
    if (number == 0) {
      hash.remove(field);
    } else {
      hash.put(field, new Encoder(Long.BYTES).varint(number).toBytes());
    }
    db.changed(key, hash, EventClass.HASH, "hset");
  }

  private void forEachReplica(TopicKind kind, Consumer<HashValue> visitor) {
    HashValue replicas = db.find(StoredKeys.SUBSCRIBERS, HashValue.class);
    for (int i = 0; replicas != null && i < replicas.size(); i++) {
      HashValue counts =
          db.find(StoredKeys.subscribers(kind.letter, replicas.get(i).key()), HashValue.class);
      if (counts != null) {
        visitor.accept(counts);
      }
    }
  }

  @Override
  public long count(TopicKind kind, Key name) {
    long[] sum = {0};
    forEachReplica(kind, counts -> sum[0] += number(counts.value(name)));
    return sum[0];
  }

  @Override
  public void forEach(TopicKind kind, Consumer<Key> visitor) {
    forEachReplica(kind, counts -> counts.members().forEach(topic -> visitor.accept(topic.key())));
  }

  /** How many subscriptions a message on this channel reaches. */
  public long reach(TopicKind kind, byte[] channel) {
    long[] sum = {count(kind, Key.wrap(channel))};
    if (kind == TopicKind.CHANNEL) {
      patternBudget.start(() -> {});
      patternBudget.allow(PATTERN_WORK, Budget.NO_LIMIT);
      forEachReplica(TopicKind.PATTERN, counts -> sum[0] += matching(counts, channel));
      db.budget().spend(patternBudget.work());
    }
    return sum[0];
  }

  private long matching(HashValue patterns, byte[] channel) {
    long sum = 0;
    for (int i = 0; i < patterns.size() && patternBudget.work() <= PATTERN_WORK; i++) {
      HashValue.Field pattern = patterns.get(i);
      sum += matches(pattern.name(), channel) ? number(pattern.value()) : 0;
    }
    return sum;
  }

  private boolean matches(byte[] pattern, byte[] channel) {
    try {
      return new Glob(pattern, patternBudget).matches(channel);
    } catch (OverBudget tooCostly) {
      return false;
    }
  }
}
