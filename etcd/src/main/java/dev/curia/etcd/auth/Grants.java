package dev.curia.etcd.auth;

import dev.curia.etcd.proto.Permission;
import dev.curia.etcd.store.Span;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The keys that one role may read, or write: spans that neither overlap nor touch. */
final class Grants {
  private final NavigableMap<byte[], Span> byStart = new TreeMap<>(Arrays::compareUnsigned);

  /** The permissions are in the order of their keys. */
  Grants(List<Permission> permissions, Permission.Type use) {
    for (Permission permission : permissions) {
      if (permission.getPermType() == use
          || permission.getPermType() == Permission.Type.READWRITE) {
        add(Span.of(permission.getKey(), permission.getRangeEnd()));
      }
    }
  }

  private void add(Span span) {
    Span last = byStart.isEmpty() ? null : byStart.lastEntry().getValue();
    if (last == null || (last.end() != null && span.startsAfter(last.end()))) {
      byStart.put(span.start(), span);
    } else if (last.end() != null && span.endsAfter(last.end())) {
      byStart.put(last.start(), new Span(last.start(), span.end(), false));
    }
  }

  /** The span that has the key, if any does. */
  @Nullable Span around(byte[] key) {
    Map.Entry<byte[], Span> floor = byStart.floorEntry(key);
    return floor != null && floor.getValue().endsAfter(key) ? floor.getValue() : null;
  }
}
