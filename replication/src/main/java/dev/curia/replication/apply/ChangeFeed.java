package dev.curia.replication.apply;

import dev.curia.replication.change.Gap;
import dev.curia.replication.change.Position;
import dev.curia.replication.epoch.Lifecycle;
import dev.curia.replication.journal.Journal;
import dev.curia.replication.machine.Key;
import dev.curia.replication.platform.Context;
import dev.curia.replication.platform.Notice;
import dev.curia.replication.platform.NoticeQueue;
import dev.curia.replication.store.TableEdits;
import dev.curia.replication.store.UnwritableValueException;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Tells the listener, if there is one, what commands have changed.
 *
 * <p>A batch can run before its decision is in this replica's log. After a crash it would then run
 * again as news, and the listener would hear of it twice. So news waits for the next sync, after
 * which a restart finds the batch in its replay.
 */
public final class ChangeFeed {
  private final Context context;
  private final Lifecycle lifecycle;
  private final Journal journal;
  private final @Nullable Consumer<Notice> listener;
  private NoticeQueue unsynced;
  private boolean isSyncing;

  public ChangeFeed(Context context, Lifecycle lifecycle, Journal journal) {
    this.context = context;
    this.lifecycle = lifecycle;
    this.journal = journal;
    this.listener = context.platform().listener();
    this.unsynced = new NoticeQueue(context.limits());
  }

  boolean isHeard() {
    return listener != null;
  }

  /** Notes what has stayed of a command's changes. */
  void add(Position position, TableEdits<?> changes) {
    boolean isReplay = lifecycle.stage() == Lifecycle.Stage.REPLAYING;
    try {
      changes.reportChanges(
          new TableEdits.Watcher() {
            @Override
            public void cleared() {
              missed(Gap.CLEAR);
            }

            @Override
            public void changed(Key key, byte @Nullable [] value) {
              unsynced.add(new Notice.Changed(position, key, value, isReplay));
            }
          });
    } catch (UnwritableValueException e) {
      // Replicas with no listener go on, and so must this one.
      context.warn("the listener misses a change: " + e.getMessage());
      missed(Gap.OVERFLOW);
    }
  }

  public void missed(Gap gap) {
    if (isHeard()) {
      unsynced.add(new Notice.Missed(gap));
    }
  }

  /** Has all that waits told after the next sync. */
  public void flush() {
    if (!isSyncing && !unsynced.isEmpty() && lifecycle.isLive() && lifecycle.run() != null) {
      NoticeQueue syncing = unsynced;
      unsynced = new NoticeQueue(context.limits());
      isSyncing = true;
      journal.afterSync(() -> tell(syncing));
    }
  }

  private void tell(NoticeQueue synced) {
    isSyncing = false;
    for (Notice notice = synced.poll(); notice != null; notice = synced.poll()) {
      Objects.requireNonNull(listener).accept(notice);
    }
  }
}
