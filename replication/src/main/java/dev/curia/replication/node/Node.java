package dev.curia.replication.node;

import dev.curia.replication.checkpoint.CheckpointFile;
import dev.curia.replication.directory.Meta;
import dev.curia.replication.directory.Rebuild;
import dev.curia.replication.epoch.EpochRun;
import dev.curia.replication.epoch.Lifecycle;
import dev.curia.replication.journal.Journal;
import dev.curia.replication.log.DamageException;
import dev.curia.replication.log.LogFiles;
import dev.curia.replication.log.Volume;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.MalformedException;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.machine.Status;
import dev.curia.replication.machine.UnavailableException;
import dev.curia.replication.machine.Verification;
import dev.curia.replication.model.Epoch;
import dev.curia.replication.model.Program;
import dev.curia.replication.model.Settings;
import dev.curia.replication.peers.Peer;
import dev.curia.replication.platform.Answers;
import dev.curia.replication.platform.Context;
import dev.curia.replication.platform.Event;
import dev.curia.replication.platform.Platform;
import dev.curia.replication.platform.Tenure;
import dev.curia.replication.requests.Request;
import dev.curia.replication.server.Completion;
import dev.curia.replication.server.ReplicaLoop;
import dev.curia.replication.store.Moment;
import dev.curia.replication.wire.Frame;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One replica, whole, with no threads, sockets or clocks of its own.
 *
 * <p>Its host calls it on one thread. After any calls and callbacks it calls {@link #endTurn}, and
 * again by {@link #nextWakeMicros}. An exception from any of them, other than those stated, means
 * that the replica must stop.
 *
 * <p>A replica that cannot trust its files or its state sets them aside, and starts again with new
 * {@link Roles}. Its host sees nothing of that.
 */
public final class Node<C, V, R> implements ReplicaLoop<C, V, R> {
  /** How long a clean stop goes on running the batches that are decided. */
  private static final long LAST_RUN_MICROS = 500_000;

  private final Settings settings;
  private final Program<C, V, R> program;
  private final Platform platform;
  private Tenure tenure;
  private Roles<C, V, R> roles;

  private @Nullable Shutdown shutdown;

  private boolean draining;

  /**
   * Opens the volume and replays its log. Throws {@link DamageException} at damage that no other
   * replica could mend.
   */
  @SuppressWarnings("NullAway.Init") // open sets the rest, or throws.
  public Node(Settings settings, Program<C, V, R> program, Platform platform) throws IOException {
    this.settings = settings;
    this.program = program;
    this.platform = platform;
    try {
      open(false);
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  /** Whether a replica has been started on this volume before. */
  public static boolean hasStarted(Volume volume) throws IOException {
    return volume.list().contains(Meta.FILE)
        || LogFiles.isUsed(volume)
        || volume.list().contains(Rebuild.FILE);
  }

  private void open(boolean isRebuilt) throws IOException {
    Volume volume = platform.volume();
    Rebuild.finish(volume);
    boolean isNew = isRebuilt || !hasStarted(volume);
    Meta meta = Meta.blank(settings.name(), platform.random());
    DamageException damage = null;
    try {
      meta = Meta.open(volume, settings.name(), platform.random());
    } catch (DamageException e) {
      damage = e;
    }
    volume.delete(CheckpointFile.DRAFT);
    tenure = new Tenure(platform, this::guard);
    Context context = new Context(settings, tenure.platform(), meta.identity(), program.machine());
    roles = new Roles<>(context, program, meta);
    if (damage != null) {
      mend(damage);
    } else if (meta.established()) {
      load();
    } else {
      if (!meta.founders().isEmpty()) {
        context.requireOwnMachine(meta.founding());
      }
      context.requireSupport(meta.founding());
      roles.applier.discard();
      roles.founding.loadSeed();
    }
    if (isOpen()) {
      roles.lifecycle.advanceTo(Lifecycle.Stage.CALLING_ROLL);
      // A new identity has nothing to forget.
      if (isNew) {
        roles.goLive();
      }
    }
  }

  private void load() throws IOException {
    try {
      roles.load();
    } catch (DamageException damage) {
      mend(damage);
    }
  }

  /** Runs a step, which may find damage when it reads a batch back from the log. */
  private void guard(Runnable step) {
    try {
      step.run();
    } catch (UncheckedIOException e) {
      if (!(e.getCause() instanceof DamageException damage) || !isOpen()) {
        throw e;
      }
      mend(damage);
    }
  }

  private void mend(DamageException damage) {
    if (!Rebuild.isPossible(roles.context, roles.lifecycle.epoch())) {
      throw new UncheckedIOException(damage.getMessage(), damage);
    }
    rebuild(String.valueOf(damage.getMessage()));
  }

  /** Acts on what the peers have shown to be wrong with this replica, if anything. */
  private void heedPeers() {
    Peer accuser = roles.rollCall.accuser();
    if (accuser != null) {
      String cause =
          "%s has gone back in time: %s knows of writes to it that it no longer has"
              .formatted(platform.volume().path(""), accuser.name);
      Epoch epoch = roles.lifecycle.epoch();
      // The members that an old copy knows may be long out of date.
      if (epoch != null
          && accuser.epochStatus.epoch() <= epoch.number()
          && !Rebuild.isPossible(roles.context, epoch)) {
        throw Context.stop(cause + ", and the others have no quorum to rebuild it");
      }
      rebuild(cause);
    } else if (roles.audits.isOutvoted()) {
      rebuild("this replica's state differs from that of a majority");
    }
  }

  private void rebuild(String cause) {
    Volume volume = platform.volume();
    roles.context.report(
        Event.REBUILDING,
        "%s; setting its files aside in %s, for the others to rebuild it"
            .formatted(cause, volume.path(Volume.ASIDE)));
    roles.lifecycle.advanceTo(Lifecycle.Stage.SETTING_ASIDE);
    tenure.end();
    roles.failAll("this replica is being rebuilt, since " + cause);
    roles.closeFiles();
    Meta next = Meta.blank(settings.name(), platform.random()).afterLoss(cause);
    Journal journal = roles.journal;
    // Each worker first finishes the jobs that it has.
    platform
        .syncWorker()
        .run(
            journal::close,
            () -> platform.fileWorker().run(() -> Rebuild.begin(volume, next), this::reopen));
  }

  private void reopen() {
    if (roles.lifecycle.stage() != Lifecycle.Stage.SETTING_ASIDE) {
      return;
    }
    Answers old = roles.answers;
    boolean wasOutvoted = roles.audits.isOutvoted();
    try {
      open(true);
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
    if (wasOutvoted) {
      roles.audits.followsRebuild();
    }
    old.deliverFailures();
  }

  /** Handles a frame, whose array it keeps. A {@link MalformedException} costs only the link. */
  public void receive(String from, byte[] frame) {
    receive(from, Frame.decode(frame));
  }

  /** Handles a frame. */
  public void receive(String from, Frame frame) {
    if (isOpen()) {
      guard(() -> roles.inbox.receive(from, frame));
    }
  }

  /** Reports a warning of the host's, unless it was given before. */
  public void warn(String text) {
    roles.context.warn(text);
  }

  /** A part of a long frame has come, which shows that its sender is alive. */
  public void hearing(String from) {
    Peer peer = roles.peers.named(from);
    if (peer != null && peer.isConnected()) {
      peer.receiving(roles.context.nowMicros());
    }
  }

  /** The link to a peer has closed, so it is suspected at once. */
  public void disconnected(String from) {
    roles.disconnected(from);
  }

  /** Acts on all that happened since the last call. */
  public void endTurn() {
    if (isOpen()) {
      heedPeers();
    }
    if (isOpen()) {
      guard(roles::endTurn);
    } else {
      roles.answers.deliverFailures();
      if (roles.lifecycle.stage() == Lifecycle.Stage.SHUTTING_DOWN && shutdown != null) {
        shutdown.endTurn(tenure.lastJobMicros());
      }
    }
  }

  /** When {@link #endTurn} is next due, by the monotonic clock. It may be in the past. */
  public long nextWakeMicros() {
    if (roles.answers.hasFailures()) {
      return 0;
    } else if (isOpen()) {
      return roles.audits.isOutvoted() ? 0 : roles.nextWakeMicros();
    }
    return roles.lifecycle.stage() == Lifecycle.Stage.SHUTTING_DOWN && shutdown != null
        ? shutdown.nextWakeMicros()
        : Long.MAX_VALUE;
  }

  @Override
  public void submit(C command, Completion<R> completion) {
    submit(Request.of(program, command), completion);
  }

  /** Orders and runs a request of one item. */
  public void submit(Request request, Completion<R> completion) {
    submit(request, item -> completion);
  }

  /** Orders and runs a request. Each item has its own completion, by its index. */
  public void submit(Request request, IntFunction<Completion<R>> completions) {
    String refusal = refusal();
    if (refusal == null) {
      roles.proposals.submit(request, completions);
    } else {
      roles.proposals.refuse(request, completions, new UnavailableException(refusal));
    }
  }

  @Override
  public <T> void read(Keys keys, Function<StateView<V>, T> query, Completion<T> completion) {
    if (admits(completion)) {
      roles.queries.add(keys, query, completion);
    }
  }

  @Override
  public <T> void readLocal(Function<StateView<V>, T> query, Completion<T> completion) {
    if (roles.lifecycle.run() == null || roles.lifecycle.isInstalling()) {
      refuse(completion, roles.health.whyUnavailable());
    } else if (admits(completion)) {
      roles.queries.answerLocally(query, completion, localTime());
    }
  }

  /** When the first timer is due by the cluster's clocks, or the greatest number if none is set. */
  public long nextTimerMicros() {
    return roles.applier.image().timers().earliestMicros();
  }

  @Override
  public <T> T peek(Function<StateView<V>, T> query) {
    return query.apply(roles.applier.view(Keys.all(), localTime()));
  }

  /** While the time cannot be told, none has surely passed. */
  private Moment localTime() {
    EpochRun run = roles.lifecycle.run();
    Moment time = run == null ? null : run.time();
    return time != null ? time : new Moment(0, 0, run == null ? 1 : run.epoch.version().machine());
  }

  @Override
  public boolean serving() {
    return !draining && roles.health.isServing();
  }

  @Override
  public Status status() {
    return roles.health.status();
  }

  /** Invites a replica, which votes once it is current, or records a member's new address. */
  public void addMember(String name, String address, Completion<Status> completion) {
    change(completion, (run, ending) -> roles.membership.add(run, name, address, ending));
  }

  /** Removes a replica for good. */
  public void removeMember(String name, Completion<Status> completion) {
    change(completion, (run, ending) -> roles.membership.remove(run, name, ending));
  }

  private void change(
      Completion<Status> completion, BiConsumer<EpochRun, Completion<Boolean>> how) {
    EpochRun run = roles.lifecycle.run();
    if (run == null || !serving()) {
      refuse(completion, roles.health.whyUnavailable());
      return;
    }
    how.accept(run, Answers.completion(ran -> completion.succeeded(status()), completion::failed));
  }

  /** Gives an open checkpoint, for the caller to close, of all that was acknowledged by now. */
  public void backUp(Completion<Volume.File> completion) {
    if (admits(completion)) {
      roles.checkpoints.backUp(completion);
    }
  }

  /** Has the replicas compare their states now. */
  public void verify(Completion<Verification> completion) {
    if (serving()) {
      roles.audits.verify(completion);
    } else {
      refuse(completion, Objects.requireNonNullElseGet(refusal(), roles.health::whyUnavailable));
    }
  }

  private boolean isOpen() {
    return roles.lifecycle.isOpen();
  }

  private @Nullable String refusal() {
    if (!isOpen()) {
      return roles.health.whyUnavailable();
    }
    return draining ? "this replica is stopping" : null;
  }

  private boolean admits(Completion<?> completion) {
    String refusal = refusal();
    if (refusal != null) {
      refuse(completion, refusal);
    }
    return refusal == null;
  }

  private void refuse(Completion<?> completion, String why) {
    roles.answers.fail(completion, new UnavailableException(why));
  }

  /** Refuses new requests, and lets those in flight finish. */
  public void drain() {
    draining = true;
  }

  /** Whether no request is waiting. */
  public boolean isIdle() {
    return roles.isIdle();
  }

  /** Ends this replica's part, and calls back once its next start has nothing to replay. */
  public void shutDown(String why, Runnable done) {
    if (isOpen()) {
      guard(() -> roles.execution.runUntil(roles.context.nowMicros() + LAST_RUN_MICROS));
    }
    if (roles.lifecycle.stage() == Lifecycle.Stage.SETTING_ASIDE) {
      // There is nothing to write down, and the next start finishes what was begun.
      stop(why);
      done.run();
    } else if (isOpen()) {
      roles.failAll(why);
      shutdown = new Shutdown(roles, done);
    }
  }

  /** Ends this replica's part at once, and fails every request at the end of the turn. */
  public void stop(String why) {
    roles.lifecycle.advanceTo(Lifecycle.Stage.STOPPED);
    tenure.end();
    roles.failAll(why);
  }
}
