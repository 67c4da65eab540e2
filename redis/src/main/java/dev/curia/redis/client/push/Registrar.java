package dev.curia.redis.client.push;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.curia.redis.client.shared.ClusterView;
import dev.curia.redis.command.Subscribers;
import dev.curia.redis.events.TopicKind;
import dev.curia.redis.key.StoredKeys;
import dev.curia.redis.machine.Outcome;
import dev.curia.redis.machine.Registration;
import dev.curia.redis.machine.Steps;
import dev.curia.redis.machine.Terms;
import dev.curia.redis.machine.UnitKeys;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.machine.Status;
import dev.curia.replication.server.Completion;
import dev.curia.server.port.Scheduler;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps this replica's counts among the cluster's {@link Subscribers}, and removes those of
 * replicas that have died. It numbers the changes, and has one unit of them in flight.
 */
public final class Registrar implements Completion<Outcome> {
  private static final int UNIT_TOPICS = 1000;
  private static final int UNIT_BYTES = 256 << 10;
  private static final int PATIENCE_MILLIS = 1000;

  /** A replica that tells its counts again is alive, though this one cannot reach it. */
  private static final int LONG_PATIENCE_MILLIS = 60_000;

  private final ClusterView cluster;
  private final Scheduler scheduler;
  private final Subscriptions subscriptions;
  private final Key replica;

  /** The topics whose counts have yet to be sent, with the numbers of their changes, in order. */
  private final SequencedMap<Topic, Long> untold = new LinkedHashMap<>();

  private final Map<Waiter, Long> waiters = new LinkedHashMap<>();

  /** When each replica that cannot be reached loses its counts. */
  private final Map<Key, Long> endings = new HashMap<>();

  private long changes;

  /**
   * The changes up to this one have their place in the order, and this replica has run up to it.
   */
  long ordered;

  private long token;
  private boolean mustStart = true;
  private boolean isScheduled;
  private @Nullable Registration inFlight;
  private long retryMillis;

  private record Topic(TopicKind kind, Key name) {}

  /** A connection that confirms a change only once every replica would count it. */
  public interface Waiter {
    void registered();

    void notRegistered(String why);
  }

  Registrar(ClusterView cluster, Scheduler scheduler, Subscriptions subscriptions) {
    this.cluster = cluster;
    this.scheduler = scheduler;
    this.subscriptions = subscriptions;
    replica = Key.of(cluster.name);
    retryMillis = scheduler.nowMillis();
  }

  /** Returns the number of the change, or 0 while the cluster's version has no such counts. */
  long changed(TopicKind kind, Key name) {
    if (cluster.version == 1) {
      return 0;
    } else if (!isScheduled) {
      isScheduled = true;
      scheduler.soon(() -> {
        isScheduled = false;
        send();
      });
    }
    return untold.computeIfAbsent(new Topic(kind, name), _ -> ++changes);
  }

  /** Tells the waiter later, once the changes up to this one are made. */
  public void await(Waiter waiter, long change) {
    waiters.merge(waiter, change, Math::max);
  }

  public void forget(Waiter waiter) {
    waiters.remove(waiter);
  }

  /** A registration of any replica is running. */
  public void running(long itsToken, long upTo) {
    if (inFlight != null && itsToken == token) {
      ordered = Math.max(ordered, upTo);
    }
  }

  private void send() {
    if (inFlight != null || untold.isEmpty()) {
      return;
    } else if (mustStart) {
      start();
    } else {
      send(Registration.Kind.UPDATE);
    }
  }

  private void start() {
    mustStart = false;
    token =
        Math.max(
            token + 1,
            cluster.loop.peek(StateView::nowMicros) * 1024 + (replica.hashCode() & 1023));
    untold.clear();
    for (TopicKind kind : TopicKind.values()) {
      subscriptions.forEach(kind, name -> untold.put(new Topic(kind, name), ++changes));
    }
    waiters.replaceAll((_, _) -> changes);
    send(Registration.Kind.START);
  }

  private void send(Registration.Kind kind) {
    List<Registration.Count> counts = new ArrayList<>();
    for (long bytes = 0; !untold.isEmpty() && counts.size() < UNIT_TOPICS && bytes < UNIT_BYTES; ) {
      Topic topic = untold.pollFirstEntry().getKey();
      counts.add(
          new Registration.Count(
              topic.kind, topic.name, subscriptions.count(topic.kind, topic.name)));
      bytes += topic.name.length();
    }
    submit(
        new Registration(
            replica,
            kind,
            token,
            untold.isEmpty() ? changes : untold.firstEntry().getValue() - 1,
            counts),
        0);
  }

  private void submit(Registration registration, int flags) {
    inFlight = registration;
    Steps steps = new Steps();
    steps.register(registration);
    UnitKeys footprint = cluster.footprint();
    footprint.writesInternal(StoredKeys.SUBSCRIBERS);
    cluster.loop.submit(cluster.ownUnit(footprint, steps, flags), this);
  }

  @Override
  public void succeeded(Outcome outcome) {
    Registration sent = requireNonNull(inFlight);
    if (outcome.stop() == Outcome.Stop.ROOM) {
      submit(sent, Terms.ALL_KEYS);
      return;
    }
    inFlight = null;
    String reply = new String(outcome.replies(), ISO_8859_1);
    if (sent.kind() == Registration.Kind.END) {
      send();
    } else if (reply.startsWith(":0")) {
      // Another replica took this one for dead.
      start();
    } else if (reply.startsWith(":1")) {
      release(sent.changes());
      send();
    } else {
      // With no room for the counts, subscribers still get their messages.
      giveUp();
      ordered = changes;
      release(changes);
    }
  }

  private void release(long upTo) {
    List<Waiter> done =
        waiters.entrySet().stream()
            .filter(one -> one.getValue() <= upTo)
            .map(Map.Entry::getKey)
            .toList();
    done.forEach(waiters::remove);
    done.forEach(Waiter::registered);
  }

  private void giveUp() {
    mustStart = true;
    untold.clear();
    retryMillis = scheduler.nowMillis() + PATIENCE_MILLIS;
  }

  @Override
  public void failed(RuntimeException failure) {
    inFlight = null;
    giveUp();
    List<Waiter> all = List.copyOf(waiters.keySet());
    waiters.clear();
    all.forEach(waiter -> waiter.notRegistered(String.valueOf(failure.getMessage())));
  }

  /**
   * Puts right what the state says of this replica, or of one that is gone. Call it while serving.
   */
  public void tick(Status status) {
    if (inFlight != null || cluster.version == 1 || scheduler.nowMillis() < retryMillis) {
      return;
    }
    long stored = tokenOf(replica);
    if ((mustStart || stored != token) && (stored != 0 || hasTopics())) {
      start();
      return;
    }
    List<Key> reachable =
        status.members().stream()
            .filter(Status.Member::reachable)
            .map(member -> Key.of(member.name()))
            .toList();
    reachable.forEach(endings::remove);
    long now = scheduler.nowMillis();
    for (Key other : cluster.loop.peek(Subscribers::replicas)) {
      if (!reachable.contains(other)
          && !other.equals(replica)
          && endings.computeIfAbsent(other, _ -> now + PATIENCE_MILLIS) <= now) {
        endings.put(other, now + LONG_PATIENCE_MILLIS);
        submit(new Registration(other, Registration.Kind.END, tokenOf(other), 0, List.of()), 0);
        return;
      }
    }
  }

  private long tokenOf(Key name) {
    return cluster.loop.peek(state -> Subscribers.token(state, name));
  }

  private boolean hasTopics() {
    return Arrays.stream(TopicKind.values()).anyMatch(kind -> subscriptions.size(kind) > 0);
  }
}
