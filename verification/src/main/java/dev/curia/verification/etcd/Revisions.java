package dev.curia.verification.etcd;

import com.google.protobuf.ByteString;
import dev.curia.etcd.proto.KeyValue;
import dev.curia.etcd.proto.WatchEvent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** The store's whole history, as a model to hold replies against. */
final class Revisions {
  private final List<WatchEvent> events;
  private final Map<Long, List<WatchEvent>> byRevision = new HashMap<>();
  private final SortedMap<String, NavigableMap<Long, KeyValue>> byKey = new TreeMap<>();

  /**
   * It requires that each key's numbers follow from its past, and that revisions have no gap unless
   * other keys are written too.
   */
  Revisions(List<WatchEvent> events, boolean hasAllKeys) {
    this.events = events;
    long last = 1;
    for (WatchEvent event : events) {
      KeyValue kv = event.getKv();
      long revision = kv.getModRevision();
      KeyValue old =
          at(kv.getKey(), revision - 1)
              .orElse(KeyValue.newBuilder().setCreateRevision(revision).build());
      boolean follows =
          event.getType() == WatchEvent.Type.DELETE
              ? old.getVersion() > 0
              : kv.getVersion() == old.getVersion() + 1
                  && kv.getCreateRevision() == old.getCreateRevision();
      BrokenPromise.unless(
          follows && revision >= last && (!hasAllKeys || revision <= last + 1),
          "Revisions",
          () -> event + " after " + old);
      last = revision;
      byRevision.computeIfAbsent(revision, _ -> new ArrayList<>()).add(event);
      byKey.computeIfAbsent(kv.getKey().toStringUtf8(), _ -> new TreeMap<>()).put(revision, kv);
    }
  }

  List<WatchEvent> all() {
    return events;
  }

  List<WatchEvent> of(long revision) {
    return byRevision.getOrDefault(revision, List.of());
  }

  Optional<KeyValue> at(ByteString key, long revision) {
    return Optional.ofNullable(byKey.get(key.toStringUtf8()))
        .map(past -> past.floorEntry(revision))
        .map(Map.Entry::getValue)
        .filter(kv -> kv.getVersion() > 0);
  }

  List<KeyValue> allAt(long revision) {
    return byKey.keySet().stream()
        .flatMap(key -> at(ByteString.copyFromUtf8(key), revision).stream())
        .toList();
  }
}
