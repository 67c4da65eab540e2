package dev.curia.replication.node;

import dev.curia.replication.caesar.Timing;
import dev.curia.replication.machine.UnknownOutcomeException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The parts of a node under one identity, and the order in which they act in a turn. */
final class Roles<C, V, R> {
  /** How long a turn may run batches before the sockets are read again. */
  private static final long EXECUTION_MICROS = 2_000;

  /** The longest that a request waits although there is a quorum. */
  private static final long MAX_REQUEST_MICROS = 30_000_000;

  final Context context;
  final Parts<C, V, R> parts;
  final Epochs<V, R> epochs;
  final Founding<V> founding;
  final Membership membership;
  final SnapshotReceiver<V> receiver;
  final RollCall rollCall;
  final Health health;
  final Inbox inbox;
  private final Arbiter arbiter;
  private final Heartbeats heartbeats;
  private final SnapshotSource source;
  private final Pace pace;
  private boolean wasPaused;
  private boolean hasMoreWork;

  Roles(Context context, Program<C, V, R> program, Meta meta) throws IOException {
    this.context = context;
    parts = new Parts<>(context, program);
    epochs = new Epochs<>(parts);
    founding = new Founding<>(parts, epochs, meta);
    arbiter = new Arbiter(parts, epochs);
    membership = new Membership(parts, epochs, arbiter);
    heartbeats = new Heartbeats(parts, epochs, founding, arbiter);
    source = new SnapshotSource(context, parts.outbox);
    receiver = new SnapshotReceiver<>(parts, epochs, founding);
    rollCall = new RollCall(context, parts.peers, parts.journal);
    health = new Health(parts, epochs, founding, membership);
    inbox = new Inbox(parts, epochs, heartbeats, membership, rollCall, source, receiver);
    pace = new Pace(context.nowMicros());
    parts.applier.quota.onPulse(heartbeats::pulse);
  }

  /** Reads the checkpoint and replays the log. */
  void load() throws IOException {
    parts.journal.open(epochs.load(), epochs);
    context.platform().volume().delete(Backups.SEED);
    context.report(
        Event.OPENED,
        "read %d keys, having replayed %d commands"
            .formatted(parts.applier.image().values().size(), parts.applier.itemsRun()));
    arbiter.start();
  }

  @Nullable Epoch epoch() {
    EpochRun run = epochs.run();
    return run == null ? null : run.epoch;
  }

  void disconnected(String from) {
    Peer peer = parts.peers.named(from);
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
    EpochRun run = epochs.run();
    if (run != null && !run.isStopped()) {
      run.caesar.endTurn();
    }
    // What peers and the disk wait for leaves before the batches run.
    offerAndFlush();
    hasMoreWork = epochs.execute(now + EXECUTION_MICROS);
    boolean wasHeldBack = epochs.isHeldBack();
    answerReads();
    parts.answers.deliverFailures();
    parts.checkpoints.advance();
    parts.audits.advance();
    receiver.endTurn();
    offerAndFlush();
    hasMoreWork |= answerReads() || (wasHeldBack && !epochs.isHeldBack());
  }

  boolean isIdle() {
    return parts.proposals.isEmpty() && parts.queries.isEmpty();
  }

  private boolean hasWork() {
    EpochRun run = epochs.run();
    return !isIdle() || run == null || !run.caesar.isReady() || run.caesar.backlog() > 0;
  }

  private void offerAndFlush() {
    EpochRun run = epochs.run();
    boolean hasProposals = parts.proposals.hasUnproposed();
    if (run != null && (hasProposals || parts.queries.hasUnasked()) && health.hasQuorum()) {
      // A batch that waits for a stalled disk here holds up every replica's conflicting ones.
      if (hasProposals && parts.journal.stallMicros() < Timing.MIN_SUSPICION_MICROS) {
        parts.proposals.propose(
            run, membership.isArming(run), () -> membership.versionIsRising(run));
      }
      parts.queries.ask(run);
    }
    parts.outbox.flush();
    parts.journal.flush();
  }

  private boolean answerReads() {
    EpochRun run = epochs.run();
    return run != null && epochs.isRunning() && parts.queries.answer(run);
  }

  private void tick(long now) {
    long lateMicros = pace.tick(now);
    for (Peer peer : parts.peers.all()) {
      peer.tick(now, lateMicros, context.platform().network().queuedMicros(peer.name));
    }
    // After a pause of our own the answers are in the sockets, so nothing is overdue just yet.
    wasPaused = !wasPaused && lateMicros > 2 * Pace.BUSY_MICROS;
    parts.witness.tick();
    if (!epochs.isLive() && rollCall.tick(epoch(), wasPaused ? lateMicros : 0)) {
      epochs.start();
    }
    if (epochs.isLive()) {
      takePart();
    }
    health.tick();
    heartbeats.beat(pace.isResting());
    if (!wasPaused && !isIdle()) {
      long wait = context.settings().quorumWaitMicros();
      long cameBy = now - (health.isServing() ? Math.max(wait, MAX_REQUEST_MICROS) : wait);
      expire(cameBy, health.whyUnavailable());
    }
  }

  private void takePart() {
    EpochRun run = epochs.run();
    if (run != null) {

      parts.audits.tick(run);
      parts.proposals.limitRequests(health.memory().maxCommandBytes());
      if (mayLeaveFirstVersion(run.epoch)) {
        parts.checkpoints.hold();
      }
    }
    if (run != null && !run.isStopped()) {
      if (!wasPaused) {
        run.caesar.tick();
      }
      parts.checkpoints.tick(run);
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
        && parts.peers.all().stream().noneMatch(peer -> peer.supports().curia() == 1);
  }

  private void expire(long cameByMicros, String why) {
    parts.proposals.expire(cameByMicros, why);
    parts.queries.expire(epochs.run(), cameByMicros, why);
  }

  long nextWakeMicros() {
    if (hasMoreWork || parts.checkpoints.canAdvance() || heartbeats.hasNews()) {
      return 0;
    }
    EpochRun run = epochs.run();
    long vote = run == null || run.isStopped() ? Long.MAX_VALUE : run.caesar.nextWakeMicros();
    return Math.min(
        Math.min(pace.nextTickMicros(), parts.audits.nextWakeMicros()),
        Math.min(vote, parts.proposals.nextWakeMicros()));
  }

  /** Fails every request, at the end of the turn. */
  void failAll(String why) {
    health.end(why);
    expire(Long.MAX_VALUE, why);
    epochs.failPending(new UnknownOutcomeException(why));
    parts.checkpoints.failBackups(why);
    parts.audits.fail(why);
  }

  /** Has the file worker close all that is open, apart from the log. */
  void closeFiles() {
    parts.checkpoints.abandon();
    receiver.abandon();
    source.close();
  }
}
