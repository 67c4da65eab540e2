package dev.curia.redis.client.shared;

import static java.util.Objects.requireNonNull;

import dev.curia.redis.command.BlockingWait;
import dev.curia.redis.data.CollectionValue;
import dev.curia.redis.data.Value;
import dev.curia.replication.machine.Key;
import dev.curia.replication.server.ReplicaLoop;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The blocked pops of one replica's clients, in order of arrival. Waking one only makes it propose
 * its pop again, so each element goes to one client however many replicas wake theirs.
 */
public final class Waiters {
  private final ReplicaLoop<?, Value, ?> loop;
  private final Scheduler scheduler;
  private final Map<Waiter, BlockingWait> blocks = new LinkedHashMap<>();
  private final Map<Key, Set<Waiter>> byKey = new LinkedHashMap<>();
  private final Set<Key> signalled = new LinkedHashSet<>();

  /** A connection whose pop is blocked. */
  public interface Waiter {
    boolean waitsFor(CollectionValue collection);

    boolean isInFlight();

    /** Tries the pop again, unless it is in flight. */
    void wake();
  }

  Waiters(ReplicaLoop<?, Value, ?> loop, Scheduler scheduler) {
    this.loop = loop;
    this.scheduler = scheduler;
  }

  public int size() {
    return blocks.size();
  }

  public int keys() {
    return byKey.size();
  }

  /** Adds a waiter, or leaves it in its place. */
  public void add(Waiter waiter, BlockingWait block) {
    blocks.put(waiter, block);
    for (Key key : block.keys()) {
      byKey.computeIfAbsent(key, absent -> new LinkedHashSet<>()).add(waiter);
      // A push may have run between the pop that found nothing and now.
      signal(key);
    }
  }

  public void remove(Waiter waiter) {
    BlockingWait block = blocks.remove(waiter);
    for (Key key : block == null ? List.<Key>of() : block.keys()) {
      Set<Waiter> queue = byKey.get(key);
      if (queue != null && queue.remove(waiter) && queue.isEmpty()) {
        byKey.remove(key);
      }
      // It may have been woken for an element that it did not take.
      signal(key);
    }
  }

  /** Has the key looked at soon, if anyone waits for it. */
  public void signal(Key key) {
    if (byKey.containsKey(key) && signalled.add(key.copy()) && signalled.size() == 1) {
      scheduler.soon(this::wakeSignalled);
    }
  }

  public void wakeSignalled() {
    if (signalled.isEmpty()) {
      return;
    }
    List<Key> keys = List.copyOf(signalled);
    signalled.clear();
    Deque<Waiter> due = new ArrayDeque<>();
    keys.forEach(key -> due.addAll(servable(key)));
    while (!due.isEmpty()) {
      Waiter waiter = due.remove();
      if (!waiter.isInFlight()) {
        waiter.wake();
        // Whoever waits for a moved element follows, so that all its moves go into one batch.
        Key target = requireNonNull(blocks.get(waiter)).target();
        if (target != null && byKey.containsKey(target)) {
          due.add(byKey.get(target).iterator().next());
        }
      }
    }
  }

  private List<Waiter> servable(Key key) {
    if (!(loop.peek(state -> state.get(key)) instanceof CollectionValue collection)) {
      return List.of();
    }
    return byKey.getOrDefault(key, Set.of()).stream()
        .filter(waiter -> waiter.waitsFor(collection))
        .limit(collection.size())
        .toList();
  }

  public void wakeAll() {
    blocks.keySet().forEach(Waiter::wake);
  }
}
