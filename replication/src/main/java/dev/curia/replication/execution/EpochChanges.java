package dev.curia.replication.execution;

import static java.util.Objects.requireNonNull;

import dev.curia.replication.apply.Applier;
import dev.curia.replication.apply.Image;
import dev.curia.replication.caesar.Command;
import dev.curia.replication.caesar.model.Entry;
import dev.curia.replication.caesar.model.Footprint;
import dev.curia.replication.caesar.model.Horizon;
import dev.curia.replication.caesar.model.IdSet;
import dev.curia.replication.checkpoint.Checkpoints;
import dev.curia.replication.epoch.Close;
import dev.curia.replication.epoch.EpochRun;
import dev.curia.replication.epoch.Lifecycle;
import dev.curia.replication.journal.EntryCodec;
import dev.curia.replication.journal.Journal;
import dev.curia.replication.machine.UnavailableException;
import dev.curia.replication.machine.UnknownOutcomeException;
import dev.curia.replication.members.Arbiter;
import dev.curia.replication.model.Checkpoint;
import dev.curia.replication.model.Epoch;
import dev.curia.replication.model.Member;
import dev.curia.replication.peers.Outbox;
import dev.curia.replication.peers.Peers;
import dev.curia.replication.platform.Answers;
import dev.curia.replication.platform.Context;
import dev.curia.replication.platform.Event;
import dev.curia.replication.requests.Proposals;
import dev.curia.replication.requests.Queries;
import dev.curia.replication.requests.Share;
import dev.curia.replication.store.Moment;
import org.jspecify.annotations.Nullable;

/** Moves a replica from each epoch to the next. A replay goes through the same steps. */
public final class EpochChanges<V> {
  /** How long the last epoch's records are kept for a peer that is still in it. */
  private static final long LINGER_MICROS = 5_000_000;

  private final Context context;
  private final Lifecycle lifecycle;
  private final Journal journal;
  private final Peers peers;
  private final Outbox outbox;
  private final Applier<?, V, ?> applier;
  private final Proposals<?> proposals;
  private final Queries<V> queries;
  private final Share share;
  private final Checkpoints checkpoints;
  private final BatchRunner<?> runner;
  private final Answers answers;
  private @Nullable EpochRun previous;
  private long enteredMicros;

  public EpochChanges(
      Context context,
      Lifecycle lifecycle,
      Journal journal,
      Peers peers,
      Outbox outbox,
      Applier<?, V, ?> applier,
      Proposals<?> proposals,
      Queries<V> queries,
      Share share,
      Checkpoints checkpoints,
      BatchRunner<?> runner,
      Answers answers) {
    this.context = context;
    this.lifecycle = lifecycle;
    this.journal = journal;
    this.peers = peers;
    this.outbox = outbox;
    this.applier = applier;
    this.proposals = proposals;
    this.queries = queries;
    this.share = share;
    this.checkpoints = checkpoints;
    this.runner = runner;
    this.answers = answers;
  }

  /** The run that can answer fetches of this epoch. */
  public @Nullable EpochRun runOf(long number) {
    EpochRun run = lifecycle.run();
    if (run != null && run.number() == number) {
      return run.isStopped() ? null : run;
    }
    return previous != null && previous.number() == number ? previous : null;
  }

  /** Takes on the state of a checkpoint that is on disk. */
  public void install(Checkpoint header, Image<V> image) {
    Horizon horizon = header.horizon();
    applier.replace(
        image,
        header.baseline(),
        new Moment(horizon.time(), horizon.time(), header.epoch().version().machine()));
    share.forget();
    queries.disturb(Footprint.ALL);

    runner.skip(IdSet.EMPTY);
    String why = "this replica fell behind and copied a peer's state";
    EpochRun run = lifecycle.run();
    if (run != null && run.number() == header.epoch().number()) {
      proposals.lose(horizon.ids()::contains, why);
      run.caesar.forget(horizon);
      run.highestRun = Math.max(run.highestRun, horizon.time());
    } else {
      proposals.lose(id -> true, why);
      failClose(new UnknownOutcomeException(why));
      previous = null;
      enter(header.epoch(), horizon, header.reserved());
    }
  }

  /** A CLOSE is next to run. With a witness it has to wait, since a takeover may have won. */
  void reach(Close close) {
    EpochRun run = requireNonNull(lifecycle.run());
    if (run.epoch.witness() == 0) {
      pass(close, run);
    } else {
      lifecycle.awaitWitness(close);
      close.isDurable = !lifecycle.isLive();
      if (lifecycle.isLive()) {
        journal.afterSync(() -> close.isDurable = true);
      }
    }
  }

  /** Does what the witness has ruled. */
  public void obey(Arbiter.Verdict verdict) {
    EpochRun run = requireNonNull(lifecycle.run());
    switch (verdict) {
      case CLOSE -> {
        journal.mark(run.number(), EntryCodec.CLOSED);
        close(run);
      }
      case TAKE_OVER -> {
        // The stop is on disk before anything runs, so that a restart settles the same batches.
        stopToSettle(run);
        journal.mark(run.number(), EntryCodec.TAKEOVER);
        journal.afterSync(() -> settleAlone(run));
      }
      case STAND_DOWN -> standDown(run);
    }
  }

  /** Does again what a mark in the log stands for. */
  void replayMark(int kind) {
    EpochRun run = requireNonNull(lifecycle.run());
    if (kind == EntryCodec.TAKEOVER) {
      stopToSettle(run);
      settleAlone(run);
    } else {
      close(run);
    }
  }

  /** The first CLOSE is sure to be the end of the epoch: neither replica will go on alone. */
  private void close(EpochRun run) {
    Close reached = lifecycle.close();
    if (reached == null) {
      // Records that were settled alone have no deps, so they must not be told to anyone.
      pass(settleUpToClose(run), null);
    } else {
      pass(reached, run);
    }
  }

  private void pass(Close close, @Nullable EpochRun answersFetches) {
    previous = answersFetches;
    succeed(close.next, close.time);
    close.succeed(answers);
  }

  private void stopToSettle(EpochRun run) {
    run.stop();
    lifecycle.settle();
  }

  /**
   * The CLOSE has run somewhere, so all below it was decided, each with this replica's vote or
   * accept. The one that ran it may be dead, or may have forgotten.
   */
  private Close settleUpToClose(EpochRun ended) {
    stopToSettle(ended);
    for (Command command : ended.caesar.settleAlone()) {
      Close close = runner.run(ended, command);
      if (close != null) {
        return close;
      }
    }
    throw new IllegalStateException("the witness confirmed a CLOSE that this replica has not seen");
  }

  private void settleAlone(EpochRun ended) {
    String why = "a replica was lost during the change; try again";
    failClose(new UnavailableException(why));
    for (Command command : ended.caesar.settleAlone()) {
      Close overtaken = runner.run(ended, command);
      if (overtaken != null) {
        overtaken.fail(answers, new UnavailableException(why));
      }
    }
    previous = null;
    Member other = ended.epoch.members().get(1 - ended.quorums.self());
    succeed(
        ended.epoch.next(other.name(), new Member(other.name(), 0, other.address())),
        ended.highestRun);
  }

  private void standDown(EpochRun run) {
    String why = "the other replica went on alone";
    run.stop();
    proposals.lose(id -> true, why);
    failClose(new UnknownOutcomeException(why));
    lifecycle.standDown();
  }

  private void succeed(Epoch next, long time) {
    proposals.voidAll();
    Horizon start = Horizon.start(time);
    if (requireNonNull(lifecycle.epoch()).version().curia() == 1 && next.version().curia() > 1) {
      checkpoints.abandon();
      applier.leaveFirstVersion();
    }
    applier.quota.afterBarrier();
    share.renew(false);
    checkpoints.take(checkpoints.headerEntering(next, start, applier.quota.baseline()), () -> {});
    enter(next, start, 0);
  }

  private void enter(Epoch epoch, Horizon horizon, long reserved) {
    EpochRun left = lifecycle.run();
    if (left != null) {
      left.stop();
    }
    proposals.failCloses();
    queries.restart();
    outbox.joinCluster(epoch.cluster());
    journal.enter(epoch);
    context.platform().network().require(epoch.version().curia());
    runner.skip(IdSet.EMPTY);
    EpochRun entered =
        new EpochRun(context, journal, peers, outbox, proposals::decided, epoch, horizon);
    entered.caesar.replay(new Entry.Reserved(reserved), 0);
    lifecycle.enter(entered);
    enteredMicros = context.nowMicros();
    if (lifecycle.isLive()) {
      entered.start();
      context.report(Event.EPOCH_ENTERED, epoch.describe());
    }
  }

  /** Fails whoever waits for the CLOSE that has been reached. */
  public void failClose(RuntimeException failure) {
    Close close = lifecycle.close();
    if (close != null) {
      close.fail(answers, failure);
    }
  }

  /** Lets go of the last epoch once its peers have left it or can copy a checkpoint. */
  public void tick() {
    EpochRun old = previous;
    if (old != null && checkpoints.durableEpoch() > old.number()) {
      boolean wanted =
          peers.all().stream()
              .anyMatch(peer -> peer.isReachable() && peer.epochStatus.epoch() == old.number());
      previous = wanted && context.nowMicros() - enteredMicros < LINGER_MICROS ? old : null;
    }
    if (previous == null) {
      checkpoints.releaseLog();
    }
  }
}
