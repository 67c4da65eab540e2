package dev.curia.redis.data;

import dev.curia.redis.budget.Budget;
import java.util.ArrayList;
import java.util.List;

/**
 * What takes back the changes of the request in hand, should it pass its budget or find no room.
 * Whatever it holds on to for that is charged.
 */
final class Changes {
  /**
   * Of a value that no request has in hand. It records nothing, and so may be shared by threads.
   */
  static final Changes NONE = new Changes(Budget.NONE);

  private static final int RECORD_BYTES = 36;
  private static final int KEPT_RECORDS = 1024;

  final Budget budget;
  private List<Runnable> undoes = new ArrayList<>();
  private boolean isRecording;

  /** Tells requests apart. */
  long request = 1;

  Changes(Budget budget) {
    this.budget = budget;
  }

  void begin(boolean undoable) {
    isRecording = undoable;
    request++;
  }

  boolean isRecording() {
    return isRecording;
  }

  /** Call it just before the change, with no charge in between. What it runs may charge nothing. */
  void onUndo(Runnable undo) {
    if (isRecording) {
      budget.keep(RECORD_BYTES);
      undoes.add(undo);
    }
  }

  /** The same, just after a change that has charged for it. */
  void onUndoPaid(Runnable undo) {
    if (isRecording) {
      undoes.add(undo);
    }
  }

  void undo() {
    for (int i = undoes.size() - 1; i >= 0; i--) {
      undoes.get(i).run();
    }
    keep();
  }

  void keep() {
    if (undoes.size() > KEPT_RECORDS) {
      undoes = new ArrayList<>();
    }
    undoes.clear();
  }
}
