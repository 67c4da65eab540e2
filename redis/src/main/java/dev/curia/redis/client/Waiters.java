package dev.curia.redis.client;

import static java.util.Objects.requireNonNull;

import dev.curia.redis.command.Block;
import dev.curia.redis.data.CollectionValue;
import dev.curia.redis.data.Value;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.ReplicaLoop;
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
    keys.forEach(this::wake);
  }

  private void wake(Key key) {
    if (!(loop.peek(state -> state.get(key)) instanceof CollectionValue collection)) {
      return;
    }
    byKey.getOrDefault(key, Set.of()).stream()
        .filter(waiter -> waiter.waitsFor(collection))
        .limit(collection.size())
        .forEach(this::wakeChain);
  }

  /** Wakes those who wait for a moved element too, so that all its moves go into one batch. */
  private void wakeChain(Pipeline first) {
    for (Pipeline waiter = first; waiter != null && !waiter.isInFlight(); ) {
      waiter.wake();
      Key target = requireNonNull(blocks.get(waiter)).target();
      Set<Pipeline> next = target == null ? null : byKey.get(target);
      waiter = next == null ? null : next.iterator().next();
    }
  }

  void wakeAll() {
    blocks.keySet().forEach(Pipeline::wake);
  }
}
