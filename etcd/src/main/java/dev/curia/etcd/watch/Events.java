package dev.curia.etcd.watch;

import dev.curia.etcd.proto.WatchEvent;
import dev.curia.etcd.store.Change;
import java.util.List;

/**
 * Makes the events of responses. Many watchers are sent the same in a row, so it keeps the last
 * few.
 */
final class Events {
  private static final int MAX_KEPT = 16;

  private List<Change> changes = List.of();
  private boolean havePrevious;
  private List<WatchEvent> events = List.of();

  /** As in etcd, a previous value is given only while its revision can be read. */
  List<WatchEvent> of(List<Change> wanted, boolean withPrevious, long compacted) {
    if (withPrevious == havePrevious && wanted.equals(changes)) {
      return events;
    }
    List<WatchEvent> made =
        wanted.stream()
            .map(change -> eventOf(change, withPrevious && change.revision > compacted))
            .toList();
    if (wanted.size() <= MAX_KEPT) {
      changes = List.copyOf(wanted);
      havePrevious = withPrevious;
      events = made;
    }
    return made;
  }

  /** Call it before a command can run, since what is kept may then be compacted. */
  void forget() {
    changes = List.of();
    events = List.of();
  }

  private static WatchEvent eventOf(Change change, boolean withPrevious) {
    WatchEvent.Builder event = WatchEvent.newBuilder().setKv(change.toMessage(true));
    Change before = withPrevious ? change.before() : null;
    if (before != null) {
      event.setPrevKv(before.toMessage(true));
    }
    return event
        .setType(change.isDeletion() ? WatchEvent.Type.DELETE : WatchEvent.Type.PUT)
        .build();
  }
}
