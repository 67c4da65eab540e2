package dev.curia.replication.node;

import static java.util.Objects.requireNonNull;

import dev.curia.replication.caesar.Ids;
import org.jspecify.annotations.Nullable;

/**
 * What a replica is doing: the {@link Stage} of its process, and its {@link Phase} in the cluster.
 * They are apart because a replay goes through the same phases as the run that it repeats. Both
 * change only here, and a change that is not listed throws. CONTRIBUTING.md has the diagram.
 */
final class Lifecycle {
  /** A process goes through these in order, and may skip some. */
  enum Stage {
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

  Stage stage() {
    return stage;
  }

  void advanceTo(Stage next) {
    if (next.compareTo(stage) < 0) {
      throw new IllegalStateException("a replica cannot go from " + stage + " to " + next);
    }
    stage = next;
  }

  /** Whether the replay and the roll call are over. */
  boolean isLive() {
    return stage.compareTo(Stage.LIVE) >= 0;
  }

  /** Whether it takes frames and requests. */
  boolean isOpen() {
    return stage.compareTo(Stage.LIVE) <= 0;
  }

  /** Null until this replica is part of a cluster. */
  @Nullable EpochRun run() {
    return phase.run();
  }

  @Nullable Epoch epoch() {
    EpochRun run = run();
    return run == null ? null : run.epoch;
  }

  boolean isBlank() {
    return phase instanceof Phase.Blank;
  }

  /** Whether batches run, so that it makes sense to propose and to answer reads. */
  boolean isRunning() {
    return phase instanceof Phase.Running running && !running.run().isStopped();
  }

  boolean isSettling() {
    return phase instanceof Phase.Settling;
  }

  /** Whether a snapshot is on its way to replace the state. */
  boolean isCopying() {
    return phase instanceof Phase.Copying || isInstalling();
  }

  boolean isInstalling() {
    return phase instanceof Phase.Installing;
  }

  /** Whether a job on the disk is about to change the epoch or the state. */
  boolean isInTransition() {
    return phase instanceof Phase.Forming || isSettling() || isInstalling();
  }

  /** The CLOSE that this replica has reached and not passed, if any. */
  @Nullable Close close() {
    if (uninterrupted() instanceof Phase.AwaitingWitness awaiting) {
      return awaiting.close();
    }
    return phase instanceof Phase.Settling settling ? settling.abandoned() : null;
  }

  /** The id of that CLOSE, or {@link Ids#NONE}. */
  long pendingClose() {
    Close close = close();
    return close == null ? Ids.NONE : close.next.openedBy();
  }

  /**
   * Whether it waits at a CLOSE that binds it once the log is synced. A replica that is bound never
   * goes on alone in this epoch. Release 0.1.0 would, but it cannot read a later version's CLOSE.
   */
  boolean mayBeBound() {
    return uninterrupted() instanceof Phase.AwaitingWitness awaiting
        && awaiting.close().next.version().curia() > 1;
  }

  /** The id of the CLOSE that this replica is bound to, or {@link Ids#NONE}. */
  long boundClose() {
    return mayBeBound() && requireNonNull(close()).isDurable ? pendingClose() : Ids.NONE;
  }

  void beginForming() {
    change(isBlank(), new Phase.Forming());
  }

  void endForming() {
    change(phase instanceof Phase.Forming, new Phase.Blank());
  }

  void enter(EpochRun run) {
    change(
        !(phase instanceof Phase.StoodDown || phase instanceof Phase.Copying),
        new Phase.Running(run));
  }

  void awaitWitness(Close close) {
    change(phase instanceof Phase.Running, new Phase.AwaitingWitness(requireNonNull(run()), close));
  }

  void settle() {
    change(isVoting(), new Phase.Settling(requireNonNull(run()), close()));
  }

  void standDown() {
    change(isVoting(), new Phase.StoodDown(requireNonNull(run())));
  }

  void beginCopy() {
    change(!isInTransition() && !isCopying(), new Phase.Copying(phase));
  }

  void beginInstall() {
    change(phase instanceof Phase.Copying, new Phase.Installing(uninterrupted()));
  }

  /** The snapshot was given up, or was of the same epoch. */
  void endCopy() {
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
