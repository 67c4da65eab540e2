package dev.curia.replication.node;

import dev.curia.replication.epoch.EpochRun;
import dev.curia.replication.epoch.Lifecycle;

/**
 * A clean stop: the log is synced and marked so, and the state is written as a {@code StopImage}.
 */
final class Shutdown {
  /** A disk that finishes nothing in this time is left as a crash would leave it. */
  private static final long STALL_MICROS = 10_000_000;

  private static final long WATCH_MICROS = 100_000;

  private final Roles<?, ?, ?> roles;

  private final Runnable done;
  private final long startMicros;
  private boolean isSynced;
  private boolean isTaken;
  private boolean isDone;

  Shutdown(Roles<?, ?, ?> roles, Runnable done) {
    this.roles = roles;

    this.done = done;
    this.startMicros = roles.context.nowMicros();
    roles.receiver.abandon();
    EpochRun run = roles.lifecycle.run();
    if (run != null) {
      run.stop();
    }
    // Before the roll call has ended, a longer log would only hide what it has forgotten.
    isSynced = run == null || !roles.lifecycle.isLive();
    if (!isSynced) {
      roles.feed.flush();
      roles.journal.markEnd(() -> isSynced = true);
    }
    roles.lifecycle.advanceTo(Lifecycle.Stage.SHUTTING_DOWN);
  }

  void endTurn(long lastJobMicros) {
    if (isDone) {
      return;
    }
    roles.journal.flush();
    roles.checkpoints.advance();
    if (isSynced && !isTaken && isStateAtRest()) {
      isTaken = true;
      roles.stopImage.take(roles.runner.applied(), this::finish);
    }
    roles.stopImage.advance();
    if (roles.context.nowMicros() - Math.max(startMicros, lastJobMicros) > STALL_MICROS) {
      finish();
    }
  }

  private boolean isStateAtRest() {
    return !roles.checkpoints.isWriting() && !roles.lifecycle.isInTransition();
  }

  private void finish() {
    if (!isDone) {
      isDone = true;
      done.run();
    }
  }

  long nextWakeMicros() {
    boolean hasWork = roles.checkpoints.canAdvance() || roles.stopImage.canAdvance();
    return hasWork && !isDone ? 0 : roles.context.nowMicros() + WATCH_MICROS;
  }
}
