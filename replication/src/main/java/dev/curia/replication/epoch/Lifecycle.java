package dev.curia.replication.epoch;

import static java.util.Objects.requireNonNull;

import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.model.Epoch;
import org.jspecify.annotations.Nullable;

/**
 * What a replica is doing: the {@link Stage} of its process, and its {@link Phase} in the cluster.
 * They are apart because a replay goes through the same phases as the run that it repeats. Both
 * change only here, and a change that is not listed throws. CONTRIBUTING.md has the diagram.
 */
public final class Lifecycle {
  /** A process goes through these in order, and may skip some. */
  public enum Stage {
    /** It reads its directory. */
    REPLAYING,
    /** It asks its peers whether its directory has gone back in time, and does not vote yet. */
    CALLING_ROLL,
    /** It takes part. */
    LIVE,
    /** It writes its state down, for a clean stop. */
    SHUTTING_DOWN,
    /** It moves its files away, and a blank replica then takes its place in the same process. */
    SETTING_ASIDE,
    STOPPED
  }

  private Stage stage = Stage.REPLAYING;
  private Phase phase = new Phase.Blank();

  public Stage stage() {
    return stage;
  }

  public void advanceTo(Stage next) {
    if (next.compareTo(stage) < 0) {
      throw new IllegalStateException("a replica cannot go from " + stage + " to " + next);
    }
    stage = next;
  }

  /** Whether the replay and the roll call are over. */
  public boolean isLive() {
    return stage.compareTo(Stage.LIVE) >= 0;
  }

  /** Whether it takes frames and requests. */
  public boolean isOpen() {
    return stage.compareTo(Stage.LIVE) <= 0;
  }

  /** Null until this replica is part of a cluster. */
  public @Nullable EpochRun run() {
    return phase.run();
  }

  public @Nullable Epoch epoch() {
    EpochRun run = run();
    return run == null ? null : run.epoch;
  }

  public boolean isBlank() {
    return phase instanceof Phase.Blank;
  }

  /** Whether batches run, so that it makes sense to propose and to answer reads. */
  public boolean isRunning() {
    return phase instanceof Phase.Running running && !running.run().isStopped();
  }

  public boolean isSettling() {
    return phase instanceof Phase.Settling;
  }

  /** Whether a snapshot is on its way to replace the state. */
  public boolean isCopying() {
    return phase instanceof Phase.Copying || isInstalling();
  }

  public boolean isInstalling() {
    return phase instanceof Phase.Installing;
  }

  /** Whether a job on the disk is about to change the epoch or the state. */
  public boolean isInTransition() {
    return phase instanceof Phase.Forming || isSettling() || isInstalling();
  }

  /** The CLOSE that this replica has reached and not passed, if any. */
  public @Nullable Close close() {
    if (uninterrupted() instanceof Phase.AwaitingWitness awaiting) {
      return awaiting.close();
    }
    return phase instanceof Phase.Settling settling ? settling.abandoned() : null;
  }

  /** The id of that CLOSE, or {@link Ids#NONE}. */
  public long pendingClose() {
    Close close = close();
    return close == null ? Ids.NONE : close.next.openedBy();
  }

  /**
   * Whether it waits at a CLOSE that binds it once the log is synced. A replica that is bound never
   * goes on alone in this epoch. Release 0.1.0 would, but it cannot read a later version's CLOSE.
   */
  public boolean mayBeBound() {
    return uninterrupted() instanceof Phase.AwaitingWitness awaiting
        && awaiting.close().next.version().curia() > 1;
  }

  /** The id of the CLOSE that this replica is bound to, or {@link Ids#NONE}. */
  public long boundClose() {
    return mayBeBound() && requireNonNull(close()).isDurable ? pendingClose() : Ids.NONE;
  }

  public void beginForming() {
    change(isBlank(), new Phase.Forming());
  }

  public void endForming() {
    change(phase instanceof Phase.Forming, new Phase.Blank());
  }

  public void enter(EpochRun run) {
    change(
        !(phase instanceof Phase.StoodDown || phase instanceof Phase.Copying),
        new Phase.Running(run));
  }

  public void awaitWitness(Close close) {
    change(phase instanceof Phase.Running, new Phase.AwaitingWitness(requireNonNull(run()), close));
  }

  public void settle() {
    change(isVoting(), new Phase.Settling(requireNonNull(run()), close()));
  }

  public void standDown() {
    change(isVoting(), new Phase.StoodDown(requireNonNull(run())));
  }

  public void beginCopy() {
    change(!isInTransition() && !isCopying(), new Phase.Copying(phase));
  }

  public void beginInstall() {
    change(phase instanceof Phase.Copying, new Phase.Installing(uninterrupted()));
  }

  /** The snapshot was given up, or was of the same epoch. */
  public void endCopy() {
    change(isCopying(), uninterrupted());
  }

  private boolean isVoting() {
    return phase instanceof Phase.Running || phase instanceof Phase.AwaitingWitness;
  }

  private Phase uninterrupted() {
    if (phase instanceof Phase.Copying copying) {
      return copying.interrupted();
    }
    return phase instanceof Phase.Installing installing ? installing.interrupted() : phase;
  }

  private void change(boolean isAllowed, Phase next) {
    if (!isAllowed) {
      throw new IllegalStateException(
          "a replica cannot go from %s to %s"
              .formatted(phase.getClass().getSimpleName(), next.getClass().getSimpleName()));
    }
    phase = next;
  }
}
