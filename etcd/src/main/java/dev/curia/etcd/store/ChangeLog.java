package dev.curia.etcd.store;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Changes in the order of their revisions. The oldest can be taken off. */
final class ChangeLog {
  private final List<@Nullable Change> changes = new ArrayList<>();
  private int first;

  int size() {
    return changes.size() - first;
  }

  Change get(int index) {
    return Objects.requireNonNull(changes.get(first + index));
  }

  void add(Change change) {
    changes.add(change);
  }

  void removeFirst() {
    changes.set(first++, null);
    if (first > changes.size() / 2) {
      changes.subList(0, first).clear();
      first = 0;
    }
  }

  /** The place of the first change at this revision or a later one. */
  int indexOf(long revision) {
    int low = 0;
    for (int high = size(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (get(middle).revision < revision) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
