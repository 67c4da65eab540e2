package dev.curia.replication.execution;

import static java.util.Objects.requireNonNull;

import dev.curia.replication.caesar.Command;
import dev.curia.replication.checkpoint.Checkpoints;
import dev.curia.replication.epoch.Close;
import dev.curia.replication.epoch.EpochRun;
import dev.curia.replication.epoch.Lifecycle;
import dev.curia.replication.journal.Journal;
import dev.curia.replication.model.Batch;
import dev.curia.replication.platform.Context;

/** Runs the batches that are ready, in order, a slice of time at once. */
public final class Execution {
  private final Context context;
  private final Lifecycle lifecycle;
  private final Journal journal;
  private final BatchRunner<?> runner;
  private final Checkpoints checkpoints;
  private final EpochChanges<?> epochs;
  private long lastRunMicros;
  private boolean isFetching;

  public Execution(
      Context context,
      Lifecycle lifecycle,
      Journal journal,
      BatchRunner<?> runner,
      Checkpoints checkpoints,
      EpochChanges<?> epochs) {
    this.context = context;
    this.lifecycle = lifecycle;
    this.journal = journal;
    this.runner = runner;
    this.checkpoints = checkpoints;
    this.epochs = epochs;
  }

  /** Runs batches until that time, and tells whether more may be ready. */
  public boolean runUntil(long untilMicros) {
    long startMicros = context.nowMicros();
    while (lifecycle.isRunning() && !runner.isHeldBack()) {
      EpochRun run = requireNonNull(lifecycle.run());
      Command command = run.caesar.nextToRun(this::isAtHand);
      if (command == null) {
        return false;
      }
      Close close = runner.run(run, command);
      if (close != null) {
        epochs.reach(close);
      }
      lastRunMicros = context.nowMicros();
      checkpoints.worked(lastRunMicros - startMicros);
      startMicros = lastRunMicros;
      if (lastRunMicros >= untilMicros) {
        return true;
      }
    }
    return false;
  }

  long lastRunMicros() {
    return lastRunMicros;
  }

  /** A replay serves nobody, so it may as well wait for the disk. */
  private boolean isAtHand(Command command) {
    Batch batch = (Batch) command.body().payload();
    if (batch.isResident() || !lifecycle.isLive()) {
      return true;
    }
    if (!isFetching) {
      isFetching = true;
      journal.reads().fetch(batch, () -> isFetching = false);
    }
    return false;
  }
}
