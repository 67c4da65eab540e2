package dev.curia.redis.data;

import dev.curia.redis.budget.Budget;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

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
  private Overwrite spare = new Overwrite();

  /** Tells requests apart. */
  long request = 1;

  Changes(Budget budget) {
    this.budget = budget;
  }

  /**
   * Each unit gets new objects, since the collector makes a store into an old one cost far more.
   */
  void startUnit() {
    undoes = new ArrayList<>();
    spare = new Overwrite();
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

  /**
   * Like {@link #onUndo}, for a string that is overwritten with as many bytes. That is most of what
   * a server does, so the first in each request allocates nothing.
   */
  void onOverwrite(StringValue string, byte[] content) {
    if (isRecording) {
      Overwrite record = undoes.isEmpty() ? spare : new Overwrite();
      record.save(string, content);
      onUndo(record);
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

  private static final class Overwrite implements Runnable {
    private static final byte[] EMPTY = {};

    private @Nullable StringValue string;
    private byte[] content = EMPTY;

    void save(StringValue overwritten, byte[] old) {
      string = overwritten;
      if (content.length == old.length) {
        System.arraycopy(old, 0, content, 0, old.length);
      } else {
        content = old.clone();
      }
    }

    @Override
    public void run() {
      Objects.requireNonNull(string).restore(content);
    }
  }
}
