package dev.curia.redis.client;

import static java.util.Objects.requireNonNull;

import dev.curia.redis.command.Block;
import dev.curia.redis.data.CollectionValue;
import dev.curia.redis.data.Value;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.ReplicaLoop;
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
final class Waiters {
  private final ReplicaLoop<?, Value, ?> loop;
  private final Scheduler scheduler;
  private final Map<Pipeline, Block> blocks = new LinkedHashMap<>();
  private final Map<Key, Set<Pipeline>> byKey = new LinkedHashMap<>();
  private final Set<Key> signalled = new LinkedHashSet<>();

  Waiters(ReplicaLoop<?, Value, ?> loop, Scheduler scheduler) {
    this.loop = loop;
    this.scheduler = scheduler;
  }

  int size() {
    return blocks.size();
  }

  int keys() {
    return byKey.size();
  }

  /** Adds a waiter, or leaves it in its place. */
  void add(Pipeline waiter, Block block) {
    blocks.put(waiter, block);
    for (Key key : block.keys()) {
      byKey.computeIfAbsent(key, absent -> new LinkedHashSet<>()).add(waiter);
      // A push may have run between the pop that found nothing and now.
      signal(key);
    }
  }

  void remove(Pipeline waiter) {
    Block block = blocks.remove(waiter);
    for (Key key : block == null ? List.<Key>of() : block.keys()) {
      Set<Pipeline> queue = byKey.get(key);
      if (queue != null && queue.remove(waiter) && queue.isEmpty()) {
        byKey.remove(key);
      }
      // It may have been woken for an element that it did not take.
      signal(key);
    }
  }

  /** Has the key looked at soon, if anyone waits for it. */
  void signal(Key key) {
    if (byKey.containsKey(key) && signalled.add(key.copy()) && signalled.size() == 1) {
      scheduler.soon(this::wakeSignalled);
    }
  }

  void wakeSignalled() {
    if (signalled.isEmpty()) {
      return;
    }
    List<Key> keys = List.copyOf(signalled);
    signalled.clear();
    Deque<Pipeline> due = new ArrayDeque<>();
    keys.forEach(key -> due.addAll(servable(key)));
    while (!due.isEmpty()) {
      Pipeline waiter = due.remove();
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

  private List<Pipeline> servable(Key key) {
    if (!(loop.peek(state -> state.get(key)) instanceof CollectionValue collection)) {
      return List.of();
    }
    return byKey.getOrDefault(key, Set.of()).stream()
        .filter(waiter -> waiter.waitsFor(collection))
        .limit(collection.size())
        .toList();
  }

  void wakeAll() {
    blocks.keySet().forEach(Pipeline::wake);
  }
}
