package dev.curia.replication.node;

import dev.curia.base.Text;
import dev.curia.replication.apply.Applier;
import dev.curia.replication.apply.ChangeFeed;
import dev.curia.replication.audit.Audits;
import dev.curia.replication.caesar.Timing;
import dev.curia.replication.change.Gap;
import dev.curia.replication.checkpoint.Checkpoints;
import dev.curia.replication.checkpoint.DraftFile;
import dev.curia.replication.checkpoint.SnapshotSource;
import dev.curia.replication.checkpoint.StopImage;
import dev.curia.replication.directory.Backups;
import dev.curia.replication.directory.Meta;
import dev.curia.replication.epoch.EpochRun;
import dev.curia.replication.epoch.Lifecycle;
import dev.curia.replication.execution.BatchRunner;
import dev.curia.replication.execution.EpochChanges;
import dev.curia.replication.execution.Execution;
import dev.curia.replication.execution.SnapshotReceiver;
import dev.curia.replication.execution.Startup;
import dev.curia.replication.journal.Journal;
import dev.curia.replication.machine.UnknownOutcomeException;
import dev.curia.replication.members.Arbiter;
import dev.curia.replication.members.Founding;
import dev.curia.replication.members.Membership;
import dev.curia.replication.model.Checkpoint;
import dev.curia.replication.model.Epoch;
import dev.curia.replication.model.Program;
import dev.curia.replication.peers.Outbox;
import dev.curia.replication.peers.Pace;
import dev.curia.replication.peers.Peer;
import dev.curia.replication.peers.Peers;
import dev.curia.replication.peers.RollCall;
import dev.curia.replication.peers.SecondCluster;
import dev.curia.replication.peers.WitnessWatch;
import dev.curia.replication.platform.Answers;
import dev.curia.replication.platform.Context;
import dev.curia.replication.platform.Event;
import dev.curia.replication.requests.Deadlines;
import dev.curia.replication.requests.Forwards;
import dev.curia.replication.requests.Proposals;
import dev.curia.replication.requests.Queries;
import dev.curia.replication.requests.Sequencer;
import dev.curia.replication.requests.Share;
import java.io.IOException;
import java.util.Objects;

/** The parts of a node under one identity, and the order in which they act in a turn. */
final class Roles<C, V, R> {
  /** How long a turn may run batches before the sockets are read again. */
  private static final long EXECUTION_MICROS = 2_000;

  /** The longest that a request waits although there is a quorum. */
  private static final long MAX_REQUEST_MICROS = 30_000_000;

  final Context context;
  final Lifecycle lifecycle = new Lifecycle();
  final Answers answers;
  final Journal journal;
  final Peers peers;
  final ChangeFeed feed;
  final Applier<C, V, R> applier;
  final Proposals<R> proposals;
  final Queries<V> queries;
  final Checkpoints checkpoints;
  final StopImage<V> stopImage;
  final Audits audits;
  final BatchRunner<R> runner;
  final Execution execution;
  final Startup<V> startup;
  final Founding founding;
  final Membership membership;
  final SnapshotReceiver<V> receiver;
  final RollCall rollCall;
  final Health health;
  final Inbox inbox;
  private final Outbox outbox;
  private final Sequencer sequencer;

  private final WitnessWatch witness;
  private final EpochChanges<V> epochs;
  private final Arbiter arbiter;
  private final Heartbeats heartbeats;
  private final SnapshotSource source;
  private final Pace pace;
  private final Deadlines<R> deadlines;
  private boolean wasPaused;
  private boolean hasMoreWork;

  /** Each part is given what it uses, and so can use only those that are made before it. */
  Roles(Context context, Program<C, V, R> program, Meta meta) throws IOException {
    this.context = context;
    answers = new Answers(context);
    journal = new Journal(context);
    peers = new Peers(context);
    outbox = new Outbox(context, journal);
    witness = new WitnessWatch(context);
    rollCall = new RollCall(context, peers, journal);
    pace = new Pace(context.nowMicros());

    feed = new ChangeFeed(context, lifecycle, journal);
    applier = new Applier<>(context, program, answers, feed);
    Share share = new Share(context, peers, applier.quota);
    sequencer = new Sequencer(context, journal);
    proposals = new Proposals<>(context, answers, share, new Forwards(context, outbox, sequencer));
    queries = new Queries<>(context, applier, proposals, answers);
    deadlines = new Deadlines<>(context, program, applier, proposals);

    DraftFile draftFile = new DraftFile(context);
    checkpoints = new Checkpoints(context, journal, applier, proposals, answers, draftFile);
    stopImage = new StopImage<>(context, applier, checkpoints, draftFile);
    source = new SnapshotSource(context, outbox);
    audits = new Audits(context, applier, proposals, peers, answers);

    runner =
        new BatchRunner<>(
            context, lifecycle, applier, proposals, queries, share, checkpoints, audits, answers);
    epochs =
        new EpochChanges<>(
            context,
            lifecycle,
            journal,
            peers,
            outbox,
            applier,
            proposals,
            queries,
            share,
            checkpoints,
            runner,
            answers);
    execution = new Execution(context, lifecycle, journal, runner, checkpoints, epochs);
    startup =
        new Startup<>(
            context, lifecycle, applier, checkpoints, stopImage, runner, epochs, execution);

    SecondCluster secondCluster = new SecondCluster(context, peers, witness);
    founding =
        new Founding(
            context,
            lifecycle,
            peers,
            secondCluster,
            applier,
            checkpoints,
            meta,
            this::enterFirstEpoch);
    arbiter = new Arbiter(context, lifecycle, journal, proposals, witness, epochs::obey);
    membership =
        new Membership(context, lifecycle, peers, outbox, witness, proposals, arbiter, answers);

    receiver =
        new SnapshotReceiver<>(
            context,
            lifecycle,
            peers,
            outbox,
            draftFile,
            applier,
            checkpoints,
            audits,
            founding,
            epochs,
            execution,
            feed);
    health =
        new Health(
            context,
            lifecycle,
            peers,
            witness,
            secondCluster,
            applier,
            proposals,
            share,
            audits,
            founding,
            membership);
    heartbeats =
        new Heartbeats(
            context,
            lifecycle,
            journal,
            peers,
            outbox,
            witness,
            checkpoints,
            audits,
            founding,
            arbiter,
            health,
            sequencer);
    inbox =
        new Inbox(
            context,
            lifecycle,
            journal,
            peers,
            outbox,
            secondCluster,
            checkpoints,
            audits,
            epochs,
            heartbeats,
            membership,
            rollCall,
            source,
            receiver,
            sequencer);
    applier.quota.onPulse(heartbeats::pulse);
  }

  private void enterFirstEpoch(Checkpoint first) {
    if (first.epoch().origin() != 0) {
      feed.missed(Gap.START);
    }
    epochs.install(first, applier.image());
  }

  /** Reads the checkpoint and replays the log. */
  void load() throws IOException {
    feed.missed(Gap.START);
    journal.open(startup.loadState(), startup);
    context.platform().volume().delete(Backups.SEED);
    context.report(
        Event.OPENED,
        "read its data, having replayed " + Text.count(applier.itemsRun(), "command"));
    arbiter.start();
  }

  /** Begins to take part. */
  void goLive() {
    lifecycle.advanceTo(Lifecycle.Stage.LIVE);
    EpochRun run = lifecycle.run();
    if (run != null) {
      run.start();
    }
  }

  void disconnected(String from) {
    Peer peer = peers.named(from);
    if (peer != null) {
      peer.disconnected();
      pace.hurry();
    }
  }

  void endTurn() {
    long now = context.nowMicros();
    if (hasWork()) {
      pace.busy(now);
    }
    if (now >= pace.nextTickMicros() || heartbeats.hasNews()) {
      tick(now);
    }
    EpochRun run = lifecycle.run();
    if (run != null && !run.isStopped()) {
      run.caesar.endTurn();
    }
    // What peers and the disk wait for leaves before the batches run.
    offerAndFlush();
    hasMoreWork = execution.runUntil(now + EXECUTION_MICROS);
    boolean wasHeldBack = runner.isHeldBack();
    answerReads();
    answers.deliverFailures();
    checkpoints.advance();
    audits.advance();
    receiver.endTurn();
    if (lifecycle.isLive() && lifecycle.isRunning()) {
      deadlines.endTurn(Objects.requireNonNull(lifecycle.run()));
    }
    feed.flush();
    offerAndFlush();
    hasMoreWork |= answerReads() || (wasHeldBack && !runner.isHeldBack());
  }

  boolean isIdle() {
    return proposals.isEmpty() && queries.isEmpty();
  }

  private boolean hasWork() {
    EpochRun run = lifecycle.run();
    return !isIdle() || run == null || !run.caesar.isReady() || run.caesar.backlog() > 0;
  }

  private void offerAndFlush() {
    EpochRun run = lifecycle.run();
    if (run != null && (proposals.hasUnproposed() || queries.hasUnasked()) && health.hasQuorum()) {
      queries.ask(run);
      // A batch that waits for a stalled disk here holds up every replica's conflicting ones.
      if (proposals.hasUnproposed() && journal.stallMicros() < Timing.MIN_SUSPICION_MICROS) {
        proposals.propose(
            run, membership.awaitsWitness(run), () -> membership.versionIsRising(run));
      }
    }
    outbox.flush();
    journal.flush();
  }

  private boolean answerReads() {
    EpochRun run = lifecycle.run();
    return run != null && lifecycle.isRunning() && queries.answer(run);
  }

  private void tick(long now) {
    long lateMicros = pace.tick(now, mayRestLong());
    for (Peer peer : peers.all()) {
      peer.tick(now, lateMicros, context.platform().network().queuedMicros(peer.name));
    }
    // After a pause of our own the answers are in the sockets, so nothing is overdue just yet.
    wasPaused = !wasPaused && lateMicros > 2 * Pace.BUSY_MICROS;
    witness.tick();
    if (!lifecycle.isLive() && rollCall.tick(lifecycle.epoch(), wasPaused ? lateMicros : 0)) {
      goLive();
    }
    if (lifecycle.isLive()) {
      takePart();
    }
    health.tick();
    if (!health.isServing()) {
      deadlines.noteOutage();
    }
    heartbeats.beat(pace.isResting());
    if (!wasPaused && !isIdle()) {
      long least = health.isServing() ? MAX_REQUEST_MICROS : 0;
      expire(
          now - Math.max(least, context.settings().quorumWaitMicros()),
          now - Math.max(least, context.settings().outcomeWaitMicros()),
          health.whyUnavailable());
    }
  }

  private boolean mayRestLong() {
    EpochRun run = lifecycle.run();
    return run != null
        && run.epoch.version().curia() > 1
        && applier.image().timers().earliestMicros() > run.clusterMicros() + Pace.RESTING_MICROS;
  }

  private void takePart() {
    EpochRun run = lifecycle.run();
    if (run != null) {

      audits.tick(run);
      proposals.limitRequests(health.memory().maxCommandBytes());
      if (mayLeaveFirstVersion(run.epoch)) {
        checkpoints.hold();
      }
    }
    if (run != null && !run.isStopped()) {
      if (!wasPaused) {
        run.caesar.tick();
        sequencer.tick(run);
        proposals.tick(run);
      }
      checkpoints.tick(run);
    }
    founding.tick();
    arbiter.tick();
    membership.tick();
    receiver.tick();
    source.tick();
    epochs.tick();
  }

  /** A checkpoint of version 1 holds each value in one piece, which the heap may not allow. */
  private boolean mayLeaveFirstVersion(Epoch epoch) {
    return epoch.version().curia() == 1
        && context.supported().curia() > 1
        && peers.all().stream().noneMatch(peer -> peer.supports().curia() == 1);
  }

  private void expire(long cameByMicros, long proposedByMicros, String why) {
    proposals.expire(cameByMicros, proposedByMicros, why);
    queries.expire(lifecycle.run(), cameByMicros, why);
  }

  long nextWakeMicros() {
    if (hasMoreWork || checkpoints.canAdvance() || heartbeats.hasNews()) {
      return 0;
    }
    EpochRun run = lifecycle.run();
    long vote = run == null || run.isStopped() ? Long.MAX_VALUE : run.caesar.nextWakeMicros();
    return Math.min(
        Math.min(pace.nextTickMicros(), audits.nextWakeMicros()),
        Math.min(Math.min(vote, journal.nextWakeMicros()), proposals.nextWakeMicros()));
  }

  /** Fails every request, at the end of the turn. */
  void failAll(String why) {
    health.end(why);
    expire(Long.MAX_VALUE, Long.MAX_VALUE, why);
    epochs.failClose(new UnknownOutcomeException(why));
    checkpoints.failBackups(why);
    audits.fail(why);
  }

  /** Has the file worker close all that is open, apart from the log. */
  void closeFiles() {
    checkpoints.abandon();
    receiver.abandon();
    source.close();
  }
}
