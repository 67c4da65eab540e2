package dev.curia.etcd.watch;

import dev.curia.etcd.store.Span;
import dev.curia.replication.machine.Key;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/**
 * Finds the subscribers of a key. Each is filed under the bytes that all its keys start with, and
 * those have few lengths, so a lookup tries each length.
 */
final class SpanIndex {
  private final Map<Key, Set<Subscriber>> byKey = new HashMap<>();
  private final NavigableMap<Integer, Map<Key, Set<Subscriber>>> byPrefix = new TreeMap<>();
  private final Set<Subscriber> all = new LinkedHashSet<>();

  boolean isEmpty() {
    return all.isEmpty();
  }

  void add(Subscriber subscriber) {
    Key place = placeOf(subscriber.span());
    Map<Key, Set<Subscriber>> table =
        subscriber.span().isOneKey()
            ? byKey
            : byPrefix.computeIfAbsent(place.length(), _ -> new HashMap<>());
    table.computeIfAbsent(place, _ -> new LinkedHashSet<>(2)).add(subscriber);
    all.add(subscriber);
  }

  void remove(Subscriber subscriber) {
    if (all.remove(subscriber)) {
      Key place = placeOf(subscriber.span());
      Map<Key, Set<Subscriber>> table =
          subscriber.span().isOneKey()
              ? byKey
              : Objects.requireNonNull(byPrefix.get(place.length()));
      table.computeIfPresent(
          place, (_, those) -> those.remove(subscriber) && those.isEmpty() ? null : those);
      byPrefix.remove(place.length(), Map.of());
    }
  }

  List<Subscriber> removeAll() {
    List<Subscriber> removed = List.copyOf(all);
    all.clear();
    byKey.clear();
    byPrefix.clear();
    return removed;
  }

  private static Key placeOf(Span span) {
    byte[] end = span.end();
    return Key.wrap(
        span.start(), 0, end == null ? 0 : Math.max(0, Arrays.mismatch(span.start(), end)));
  }

  /** Adds the key's subscribers to the list, and gives the number of steps that it took. */
  int find(byte[] key, List<Subscriber> found) {
    int steps = 1;
    if (!byKey.isEmpty()) {
      found.addAll(byKey.getOrDefault(Key.wrap(key), Set.of()));
    }
    for (Map.Entry<Integer, Map<Key, Set<Subscriber>>> table :
        byPrefix.headMap(key.length, true).entrySet()) {
      steps += 1 + table.getKey() / 256;
      for (Subscriber candidate :
          table.getValue().getOrDefault(Key.wrap(key, 0, table.getKey()), Set.of())) {
        steps++;
        if (candidate.span().contains(key)) {
          found.add(candidate);
        }
      }
    }
    return steps + found.size();
  }
}
