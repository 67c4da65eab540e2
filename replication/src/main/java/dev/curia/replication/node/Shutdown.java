package dev.curia.replication.node;

/**
 * A clean stop: the log is synced and marked so, and the state is written as a {@link StopImage}.
 */
final class Shutdown {
  /** A disk that finishes nothing in this time is left as a crash would leave it. */
  private static final long STALL_MICROS = 10_000_000;

  private static final long WATCH_MICROS = 100_000;

  private final Roles<?, ?, ?> roles;
  private final Parts<?, ?, ?> parts;
  private final Runnable done;
  private final long startMicros;
  private boolean isSynced;
  private boolean isTaken;
  private boolean isDone;

  Shutdown(Roles<?, ?, ?> roles, Runnable done) {
    this.roles = roles;
    this.parts = roles.parts;
    this.done = done;
    this.startMicros = parts.context.nowMicros();
    roles.receiver.abandon();
    EpochRun run = roles.epochs.run();
    if (run != null) {
      run.stop();
    }
    // Before the roll call has ended, a longer log would only hide what it has forgotten.
    isSynced = run == null || !roles.epochs.isLive();
    if (!isSynced) {
      parts.journal.markEnd(() -> isSynced = true);
    }
  }

  void endTurn(long lastJobMicros) {
    if (isDone) {
      return;
    }
    parts.journal.flush();
    parts.checkpoints.advance();
    if (isSynced && !isTaken && isStateAtRest()) {
      isTaken = true;
      parts.stopImage.take(roles.epochs.applied(), this::finish);
    }
    parts.stopImage.advance();
    if (parts.context.nowMicros() - Math.max(startMicros, lastJobMicros) > STALL_MICROS) {
      finish();
    }
  }

  private boolean isStateAtRest() {
    return !parts.checkpoints.isWriting()
        && !roles.epochs.isSettling()
        && !roles.receiver.isInstalling()
        && !roles.founding.isUnderWay();
  }

  private void finish() {
    if (!isDone) {
      isDone = true;
      done.run();
    }
  }

  long nextWakeMicros() {
    boolean hasWork = parts.checkpoints.canAdvance() || parts.stopImage.canAdvance();
    return hasWork && !isDone ? 0 : parts.context.nowMicros() + WATCH_MICROS;
  }
}
