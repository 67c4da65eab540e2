package dev.curia.etcd.watch;

import dev.curia.etcd.store.Change;
import dev.curia.etcd.store.History;
import java.util.ArrayList;
import java.util.List;

/** Whole revisions from the history for a watcher that is behind: about one response's worth. */
final class Backlog {
  static final int RESPONSE_BYTES = 1 << 20;
  private static final int MAX_STEPS = 20_000;

  final Watcher watcher;
  private final List<Change> changes = new ArrayList<>();
  private int taken;
  long bytes;
  long steps;

  /** The last revision that it covers. */
  long through;

  Backlog(Watcher watcher, History history, long told) {
    this.watcher = watcher;
    through = watcher.next - 1;
    history.replay(watcher.next, change -> take(change, told));
    if (!isFull()) {
      through = told;
    }
  }

  private boolean take(Change change, long told) {
    if (change.revision > told || (change.revision > through && isFull())) {
      return false;
    }
    through = change.revision;
    steps++;
    if (watcher.span().contains(change.key()) && watcher.wants(change)) {
      changes.add(change);
      bytes += watcher.bytesOf(change);
    }
    return true;
  }

  private boolean isFull() {
    return bytes >= RESPONSE_BYTES || steps >= MAX_STEPS;
  }

  boolean isDone() {
    return taken == changes.size();
  }

  /** All that is left, or for a watcher that takes fragments the next of those. */
  List<Change> nextResponse() {
    int first = taken;
    long size = 0;
    while (!isDone()) {
      size += watcher.bytesOf(changes.get(taken));
      if (watcher.takesFragments && size > RESPONSE_BYTES && taken > first) {
        break;
      }
      taken++;
    }
    return changes.subList(first, taken);
  }
}
