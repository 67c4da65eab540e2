package dev.curia.redis.client.shared;

import static java.util.Objects.requireNonNull;

import dev.curia.redis.command.BlockingWait;
import dev.curia.redis.data.StreamValue;
import dev.curia.redis.data.Value;
import dev.curia.replication.machine.Key;
import dev.curia.replication.server.ReplicaLoop;
import dev.curia.server.port.Scheduler;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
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
  private final Set<Waiter> woken = new HashSet<>();

  /** How many wait in a consumer group. Only they are woken by a key's absence. */
  private int groupReaders;

  /** A connection whose pop is blocked. */
  public interface Waiter {

    boolean isInFlight();

    /** Tries the pop again, unless it is in flight. */
    void wake();
  }

  public Waiters(ReplicaLoop<?, Value, ?> loop, Scheduler scheduler) {
    this.loop = loop;
    this.scheduler = scheduler;
  }

  public int size() {
    return blocks.size();
  }

  public int keys() {
    return byKey.size();
  }

  /** Whether a pop has been woken for an element, and has yet to take it or to wait again. */
  public boolean hasWoken() {
    return !woken.isEmpty();
  }

  /** The keys whose removal would end a wait. */
  public long neededKeys() {
    return blocks.values().stream()
        .filter(block -> block.need().needsKey())
        .flatMap(block -> block.keys().stream())
        .distinct()
        .count();
  }

  /** Adds a waiter, or leaves it in its place. */
  public void add(Waiter waiter, BlockingWait block) {
    woken.remove(waiter);

    groupReaders += blocks.put(waiter, block) == null && block.need().needsKey() ? 1 : 0;
    for (Key key : block.keys()) {
      byKey.computeIfAbsent(key, absent -> new LinkedHashSet<>()).add(waiter);
      // A push may have run between the pop that found nothing and now.
      signal(key);
    }
  }

  public void remove(Waiter waiter) {
    BlockingWait block = blocks.remove(waiter);
    woken.remove(waiter);

    groupReaders -= block != null && block.need().needsKey() ? 1 : 0;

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
        woken.add(waiter);
        // Whoever waits for a moved element follows, so that all its moves go into one batch.
        Key target = requireNonNull(blocks.get(waiter)).target();
        if (target != null && byKey.containsKey(target)) {
          due.add(byKey.get(target).iterator().next());
        }
      }
    }
  }

  private List<Waiter> servable(Key key) {
    Value value = loop.peek(state -> state.get(key));
    Map<BlockingWait.Need, Long> claimed = new HashMap<>();
    List<Waiter> servable = new ArrayList<>();
    for (Waiter waiter : byKey.getOrDefault(key, Set.of())) {
      BlockingWait.Need need = requireNonNull(blocks.get(waiter)).need();
      long supply = need.supply(key, value);
      if (supply > 0 && (need.isShared() || claimed.merge(need, 1L, Long::sum) <= supply)) {
        servable.add(waiter);
      } else if (supply > 0 && !(value instanceof StreamValue)) {
        // The elements are all spoken for, and a list may have thousands more waiting.
        break;
      } else if (value == null && groupReaders == 0) {
        break;
      }
    }
    return servable;
  }

  /** Has every key looked at soon. */
  public void signalAll() {
    byKey.keySet().forEach(this::signal);
  }

  public void wakeAll() {
    blocks.keySet().forEach(Waiter::wake);
  }
}
