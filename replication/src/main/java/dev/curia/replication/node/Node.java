package dev.curia.replication.node;

import dev.curia.replication.caesar.Timing;
import dev.curia.replication.log.DamageException;
import dev.curia.replication.log.Volume;
import dev.curia.replication.machine.Completion;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.MalformedException;
import dev.curia.replication.machine.ReplicaLoop;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.machine.Status;
import dev.curia.replication.machine.UnavailableException;
import dev.curia.replication.machine.UnknownOutcomeException;
import java.io.IOException;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One replica, whole, with no threads, sockets or clocks of its own.
 *
 * <p>Its host calls it on one thread. After any calls and callbacks it calls {@link #endTurn}, and
 * again by {@link #nextWakeMicros}. An exception from any of them, other than those stated, means
 * that the replica must stop.
 */
public final class Node<C, V, R> implements ReplicaLoop<C, V, R> {
  /** How long a turn may run batches before the sockets are read again. */
  private static final long EXECUTION_MICROS = 2_000;

  /** The longest that a request waits although there is a quorum. */
  private static final long MAX_REQUEST_MICROS = 30_000_000;

  private final Context context;
  private final Parts<C, V, R> parts;
  private final Epochs<V, R> epochs;
  private final Founding<V> founding;
  private final Arbiter arbiter;
  private final Membership membership;
  private final Heartbeats heartbeats;
  private final SnapshotSource source;
  private final SnapshotReceiver<V> receiver;
  private final Health health;
  private final Inbox inbox;
  private final Pace pace;

  private boolean wasPaused;
  private boolean hasMoreWork;
  private @Nullable String refusal;
  private boolean stopped;

  /** Opens the volume and replays its log. Throws {@link DamageException} at damage. */
  public Node(Settings settings, Program<C, V, R> program, Platform platform) throws IOException {
    Meta meta = Meta.open(platform.volume(), settings.name(), platform.random());
    platform.volume().delete(CheckpointFile.DRAFT);
    context = new Context(settings, platform, meta.identity());
    parts = new Parts<>(context, program);
    epochs = new Epochs<>(parts);
    founding = new Founding<>(parts, epochs, meta);
    arbiter = new Arbiter(parts, epochs);
    membership = new Membership(parts, epochs, arbiter);
    heartbeats = new Heartbeats(parts, epochs, founding, arbiter);
    source = new SnapshotSource(context, parts.outbox);
    receiver = new SnapshotReceiver<>(parts, epochs, founding);
    health = new Health(parts, epochs, founding, membership, arbiter);
    inbox = new Inbox(parts, epochs, heartbeats, membership, source, receiver);
    if (meta.established()) {
      epochs.load();
      platform.volume().delete(Backups.SEED);
    } else {
      founding.loadSeed();
    }
    epochs.start();
    arbiter.start();
    pace = new Pace(context.nowMicros());
  }

  /** Handles a frame, whose array it keeps. A {@link MalformedException} costs only the link. */
  public void receive(String from, byte[] frame) {
    receive(from, Frame.decode(frame));
  }

  /** Handles a frame. */
  public void receive(String from, Frame frame) {
    if (!stopped) {
      inbox.receive(from, frame);
    }
  }

  /** Reports a warning of the host's, unless it was given before. */
  public void warn(String text) {
    context.warn(text);
  }

  /** A part of a long frame has come, which shows that its sender lives. */
  public void hearing(String from) {
    Peer peer = parts.peers.named(from);
    if (peer != null && peer.isConnected()) {
      peer.heard(context.nowMicros());
    }
  }

  /** The link to a peer has closed, so it is suspected at once. */
  public void disconnected(String from) {
    Peer peer = parts.peers.named(from);
    if (peer != null) {
      peer.disconnected();
      pace.hurry();
    }
  }

  /** Acts on all that happened since the last call. */
  public void endTurn() {
    if (stopped) {
      parts.answers.deliverFailures();
      return;
    }
    long now = context.nowMicros();
    if (hasWork()) {
      pace.busy(now);
    }
    if (now >= pace.nextTickMicros() || heartbeats.isOutdated()) {
      tick(now);
    }
    EpochRun run = epochs.run();
    if (run != null && !run.isStopped()) {
      run.caesar.endTurn();
    }
    // What peers and the disk wait for leaves before the batches run.
    offerAndFlush();
    hasMoreWork = epochs.execute(now + EXECUTION_MICROS);
    answerReads();
    parts.answers.deliverFailures();
    parts.checkpoints.advance();
    receiver.endTurn();
    offerAndFlush();
    hasMoreWork |= answerReads();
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
        parts.proposals.propose(run, membership.isArming(run));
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
      peer.tick(now, lateMicros);
    }
    // After a pause of our own the answers are in the sockets, so nothing is overdue just yet.
    wasPaused = !wasPaused && lateMicros > 2 * Pace.BUSY_MICROS;
    EpochRun run = epochs.run();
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
    health.tick();
    heartbeats.beat(pace.isResting());
    if (!wasPaused) {
      expireRequests(now);
    }
  }

  private void expireRequests(long now) {
    if (!isIdle()) {
      long wait = context.settings().quorumWaitMicros();
      long cameBy = now - (health.isServing() ? Math.max(wait, MAX_REQUEST_MICROS) : wait);
      expire(cameBy, health.whyUnavailable());
    }
  }

  private void expire(long cameByMicros, String why) {
    parts.proposals.expire(cameByMicros, why);
    parts.queries.expire(epochs.run(), cameByMicros, why);
  }

  /** When {@link #endTurn} is next due, by the monotonic clock. It may be in the past. */
  public long nextWakeMicros() {
    if (parts.answers.hasFailures()) {
      return 0;
    } else if (stopped) {
      return Long.MAX_VALUE;
    } else if (hasMoreWork || parts.checkpoints.canAdvance() || heartbeats.isOutdated()) {
      return 0;
    }
    EpochRun run = epochs.run();
    long vote = run == null || run.isStopped() ? Long.MAX_VALUE : run.caesar.nextWakeMicros();
    return Math.min(pace.nextTickMicros(), Math.min(vote, parts.proposals.nextWakeMicros()));
  }

  @Override
  public void submit(C command, Completion<R> completion) {
    submit(Request.of(parts.program, command), completion);
  }

  /** Orders and runs a request. The completion hears of each of its items. */
  public void submit(Request request, Completion<R> completion) {
    if (refusal == null) {
      parts.proposals.submit(request, completion);
    } else {
      parts.proposals.refuse(request, completion, refusal);
    }
  }

  @Override
  public <T> void read(Key key, Function<StateView<V>, T> query, Completion<T> completion) {
    if (admits(completion)) {
      parts.queries.add(key, query, completion);
    }
  }

  @Override
  public <T> T peek(Function<StateView<V>, T> query) {
    EpochRun run = epochs.run();
    long now = run == null ? 0 : Math.max(0, run.clusterMicros());
    return query.apply(parts.applier.view(Keys.all(), now));
  }

  @Override
  public boolean serving() {
    return refusal == null && health.isServing();
  }

  @Override
  public Status status() {
    return health.status();
  }

  /** Invites a replica, which votes once it is current, or records a member's new address. */
  public void addMember(String name, String address, Completion<Status> completion) {
    change(completion, (run, ending) -> membership.add(run, name, address, ending));
  }

  /** Removes a replica for good. */
  public void removeMember(String name, Completion<Status> completion) {
    change(completion, (run, ending) -> membership.remove(run, name, ending));
  }

  private void change(
      Completion<Status> completion, BiConsumer<EpochRun, Completion<Boolean>> how) {
    EpochRun run = epochs.run();
    if (run == null || !serving()) {
      parts.answers.fail(completion, new UnavailableException(health.whyUnavailable()));
      return;
    }
    try {
      how.accept(
          run, Answers.completion(ran -> completion.succeeded(status()), completion::failed));
    } catch (IllegalArgumentException | IllegalStateException e) {
      parts.answers.fail(completion, e);
    }
  }

  /** Gives an open checkpoint, for the caller to close, of all that was acknowledged by now. */
  public void backUp(Completion<Volume.File> completion) {
    if (admits(completion)) {
      parts.checkpoints.backUp(completion);
    }
  }

  private boolean admits(Completion<?> completion) {
    if (refusal != null) {
      parts.answers.fail(completion, new UnavailableException(refusal));
    }
    return refusal == null;
  }

  /** Refuses new requests, and lets those in flight finish. */
  public void drain() {
    refusal = Objects.requireNonNullElse(refusal, "this replica is stopping");
  }

  /** Whether no request is waiting. */
  public boolean isIdle() {
    return parts.proposals.isEmpty() && parts.queries.isEmpty();
  }

  /** Runs the step once all that this replica knows is on disk. */
  public void afterSync(Runnable step) {
    parts.journal.afterSync(step);
  }

  /** Ends this replica's part, and fails every request at the end of the turn. */
  public void stop(String why) {
    stopped = true;
    refusal = why;
    expire(Long.MAX_VALUE, why);
    epochs.failPending(new UnknownOutcomeException(why));
    parts.checkpoints.failBackups(why);
  }
}
