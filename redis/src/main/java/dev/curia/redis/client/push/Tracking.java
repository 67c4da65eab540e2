package dev.curia.redis.client.push;

import dev.curia.redis.client.shared.ClusterView;
import dev.curia.redis.command.Setting;
import dev.curia.redis.key.StoredKeys;
import dev.curia.replication.machine.Key;
import dev.curia.server.port.Scheduler;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.stream.Gatherers;
import org.jspecify.annotations.Nullable;

/**
 * Which of one replica's clients have cached which keys. Every write runs at every replica, so each
 * tells its own clients. As in Redis, keys are known by name, whatever their database.
 */
public final class Tracking {
  private static final int KEY_BYTES = 280;
  private static final int READER_BYTES = 56;

  /** The table may hold this part of the heap. */
  private static final int HEAP_PER_BYTE = 24;

  private static final int BROADCAST_KEYS = 1024;

  /** So many invalidations between two looks at the sockets, and all caches are emptied instead. */
  private static final int MAX_WORK = 100_000;

  private final ClusterView cluster;
  private final Scheduler scheduler;
  private final Set<Cache> caches = new LinkedHashSet<>();
  private final SequencedMap<Key, Set<Cache>> readers = new LinkedHashMap<>();
  private final Map<Key, Set<Cache>> byPrefix = new LinkedHashMap<>();
  private final Map<Broadcast, Set<Key>> unsent = new LinkedHashMap<>();
  private long keyBytes;
  private int items;
  private long work;
  private long maxKeys;

  /** The cache of the client whose command is running, if it is one of this replica's. */
  public @Nullable Cache writer;

  /** A cache that hears of one prefix's keys. */
  private record Broadcast(Cache cache, Key prefix) {}

  /** A client's cache. */
  public interface Cache {
    boolean skipsOwnWrites();

    /** Whether it hears of prefixes, and not of the keys that it has read. */
    boolean isBroadcast();

    /** Tells it that these keys have changed, or all for null. */
    void invalidate(@Nullable Collection<Key> names);
  }

  public Tracking(ClusterView cluster, Scheduler scheduler) {
    this.cluster = cluster;
    this.scheduler = scheduler;
    settingsChanged();
  }

  public void settingsChanged() {
    maxKeys = Setting.TRACKED_KEYS.number(cluster.machine.settings());
    shrink();
  }

  public int clients() {
    return caches.size();
  }

  public int keys() {
    return readers.size();
  }

  public int items() {
    return items;
  }

  public int prefixes() {
    return byPrefix.size();
  }

  /** Starts to serve a cache, and tells it of every key with one of these prefixes. */
  public void add(Cache cache, Collection<Key> prefixes) {
    caches.add(cache);
    prefixes.forEach(
        prefix -> byPrefix.computeIfAbsent(prefix, _ -> new LinkedHashSet<>()).add(cache));
  }

  /** Its keys stay in the table until they change or are pushed out, unless it was the last. */
  public void remove(Cache cache, Collection<Key> prefixes) {
    prefixes.forEach(prefix ->
        byPrefix.computeIfPresent(
            prefix, (_, all) -> all.remove(cache) && all.isEmpty() ? null : all));
    prefixes.forEach(prefix -> unsent.remove(new Broadcast(cache, prefix)));
    if (caches.remove(cache) && caches.isEmpty()) {
      forgetAll();
    }
  }

  /** The cache has read this stored key. */
  public void read(Cache cache, Key key) {
    Key name = Key.wrap(StoredKeys.name(key));
    Set<Cache> known = readers.computeIfAbsent(name, _ -> new LinkedHashSet<>(2));
    keyBytes += known.isEmpty() ? KEY_BYTES + name.length() : 0;
    items += known.add(cache) ? 1 : 0;
    shrink();
  }

  /** Invalidates the oldest keys while the table is past its limits. */
  private void shrink() {
    while (keyBytes + (long) READER_BYTES * items > cluster.memory.heapBytes() / HEAP_PER_BYTE
        || (maxKeys > 0 && readers.size() > maxKeys)) {
      tellReaders(readers.firstEntry().getKey(), null);
    }
  }

  /** This stored key has changed, by a command or else by expiry. */
  public void modified(Key key, boolean byCommand) {
    if (caches.isEmpty() || work > MAX_WORK || StoredKeys.isInternal(key)) {
      return;
    }
    Cache skipped = byCommand && writer != null && writer.skipsOwnWrites() ? writer : null;
    byte[] letters = StoredKeys.name(key);
    Key name = Key.wrap(letters);
    tellReaders(name, skipped);
    spend(byPrefix.size() / 16);
    byPrefix.forEach((prefix, all) -> {
      if (prefix.length() <= letters.length
          && prefix.equals(Key.wrap(letters, 0, prefix.length()))) {
        spend(all.size());
        all.stream()
            .filter(cache -> !cache.equals(skipped))
            .forEach(cache ->
                unsent
                    .computeIfAbsent(new Broadcast(cache, prefix), _ -> new LinkedHashSet<>())
                    .add(name));
      }
    });
  }

  private void tellReaders(Key name, @Nullable Cache skipped) {
    Set<Cache> known = readers.remove(name);
    if (known == null) {
      return;
    }
    keyBytes -= KEY_BYTES + name.length();
    items -= known.size();
    spend(known.size());
    // It stays a reader, since its write may yet be taken back.
    if (skipped != null && known.remove(skipped)) {
      read(skipped, StoredKeys.of(0, name.toBytes()));
    }
    known.stream()
        .filter(cache -> caches.contains(cache) && !cache.isBroadcast())
        .forEach(cache -> cache.invalidate(List.of(name)));
  }

  private void spend(int amount) {
    if (work == 0 && amount > 0) {
      scheduler.soon(this::broadcast);
    }
    work += amount;
  }

  /** Prefixes' keys go out together, and not in the middle of a command. */
  public void broadcast() {
    if (work == 0) {
      return;
    }
    if (work > MAX_WORK) {
      invalidateAll();
    }
    work = 0;
    Map<Broadcast, Set<Key>> due = new LinkedHashMap<>(unsent);
    unsent.clear();
    due.forEach((to, names) ->
        names.stream().gather(Gatherers.windowFixed(BROADCAST_KEYS)).forEach(to.cache::invalidate));
  }

  public void invalidateAll() {
    forgetAll();
    List.copyOf(caches).forEach(cache -> cache.invalidate(null));
  }

  private void forgetAll() {
    readers.clear();
    unsent.clear();
    keyBytes = 0;
    items = 0;
  }
}
