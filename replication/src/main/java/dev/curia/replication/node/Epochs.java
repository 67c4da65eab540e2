package dev.curia.replication.node;

import dev.curia.replication.caesar.Command;
import dev.curia.replication.caesar.Entry;
import dev.curia.replication.caesar.Horizon;
import dev.curia.replication.caesar.IdSet;
import dev.curia.replication.caesar.Ids;
import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Completion;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.MalformedException;
import dev.curia.replication.machine.UnavailableException;
import dev.curia.replication.machine.UnknownOutcomeException;
import dev.curia.replication.store.Moment;
import dev.curia.replication.store.UnwritableValueException;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs the decided batches, and moves from each epoch to the next. Replay goes through the same
 * steps as live running.
 */
final class Epochs<V, R> implements Journal.Replay {
  /** How long the last epoch's records are kept for a peer that is still in it. */
  private static final long LINGER_MICROS = 5_000_000;

  private final Context context;
  private final Parts<?, V, R> parts;

  private @Nullable EpochRun run;
  private @Nullable EpochRun previous;
  private long enteredMicros;
  private long lastRunMicros;

  /** The batches of this epoch whose effects the state already had when it was read. */
  private IdSet applied = IdSet.EMPTY;

  private boolean live;
  private boolean paused;
  private boolean settling;
  private boolean isFetching;

  /** The CLOSE at which an epoch with a witness waits to be confirmed. */
  private @Nullable Close pending;

  /** Whether this replica would wait at that CLOSE again after a crash. */
  private boolean isPendingDurably;

  private record Close(Epoch next, long time, @Nullable Completion<Boolean> ending) {}

  Epochs(Parts<?, V, R> parts) {
    this.context = parts.context;
    this.parts = parts;
  }

  /** Null until this replica is part of a cluster. */
  @Nullable EpochRun run() {
    return run;
  }

  /** The run that can answer fetches of this epoch. */
  @Nullable EpochRun runOf(long number) {
    if (run != null && run.number() == number) {
      return run.isStopped() ? null : run;
    }
    return previous != null && previous.number() == number ? previous : null;
  }

  long lastRunMicros() {
    return lastRunMicros;
  }

  /** The id of the CLOSE that waits for the witness, or {@link Ids#NONE}. */
  long pendingClose() {
    return pending == null ? Ids.NONE : pending.next().openedBy();
  }

  /**
   * The id of the CLOSE that this replica is bound to, or {@link Ids#NONE}. From then on it never
   * goes on alone in this epoch. Release 0.1.0 would, but it cannot read a later version's CLOSE.
   */
  long boundClose() {
    return mayBeBound() && isPendingDurably ? pendingClose() : Ids.NONE;
  }

  /** Whether it waits at a CLOSE that binds it once the log is synced. */
  boolean mayBeBound() {
    return pending != null && !settling && pending.next().version().curia() > 1;
  }

  /** Every batch of this epoch whose effects the state has. */
  IdSet applied() {
    return run == null ? applied : applied.union(run.caesar.doneIds());
  }

  /** Whether batches run, so that it makes sense to propose and to answer reads. */
  boolean isRunning() {
    return run != null && !run.isStopped() && !paused && pending == null;
  }

  void pause(boolean pause) {
    paused = pause;
  }

  /** Whether this replica takes part, rather than replaying or calling the roll. */
  boolean isLive() {
    return live;
  }

  boolean isPaused() {
    return paused;
  }

  boolean isSettling() {
    return settling;
  }

  /** Reads the state from disk, and gives the first segment of the log to replay. */
  long load() throws IOException {
    Codec<V> codec = parts.program.values();
    ChunkReader file = loadStopImage();
    if (file == null) {
      Image<V> image = new Image<>(codec);
      file = image.read(context, Checkpoint.FILE);
      install(file.header(), image);
    }
    parts.checkpoints.adopt(file.header(), file.offset());
    return file.header().logStart();
  }

  /** Gives the checkpoint that the image was built on, or null if there is no such image. */
  private @Nullable ChunkReader loadStopImage() throws IOException {
    StopImage.Loaded<V> stop = parts.stopImage.load(parts.program.values());
    if (stop == null) {
      return null;
    }
    ChunkReader file =
        ChunkReader.read(context.platform().volume(), Checkpoint.FILE, (kind, entries) -> {});
    if (!stop.isBuiltOn(file.header())) {
      return null;
    }
    install(file.header(), stop.image());
    parts.applier.quota.adopt(stop.header().baseline());
    applied = stop.header().horizon().ids();
    return file;
  }

  /** Begins to take part. */
  void start() {
    live = true;
    if (run != null) {
      run.start();
    }
  }

  /** Takes on the state of a checkpoint that is on disk. */
  void install(Checkpoint header, Image<V> image) {
    Horizon horizon = header.horizon();
    parts.applier.replace(
        image,
        header.baseline(),
        new Moment(horizon.time(), horizon.time(), header.epoch().version().machine()));
    parts.audits.reset();
    parts.share.forget();
    applied = IdSet.EMPTY;
    String why = "this replica fell behind and copied a peer's state";
    if (run != null && run.number() == header.epoch().number()) {
      parts.proposals.lose(horizon.ids()::contains, why);
      run.caesar.forget(horizon);
      run.highestRun = Math.max(run.highestRun, horizon.time());
    } else {
      parts.proposals.lose(id -> true, why);
      failPending(new UnknownOutcomeException(why));
      previous = null;
      enter(header.epoch(), horizon, header.reserved());
    }
  }

  /** Runs batches until that time, and tells whether more may be ready. */
  boolean execute(long untilMicros) {
    long startMicros = context.nowMicros();
    while (run != null && isRunning() && !isHeldBack()) {
      Command command = run.caesar.nextToRun(this::isAtHand);
      if (command == null) {
        return false;
      }
      execute(run, command);
      lastRunMicros = context.nowMicros();
      parts.checkpoints.worked(lastRunMicros - startMicros);
      startMicros = lastRunMicros;
      if (lastRunMicros >= untilMicros) {
        return true;
      }
    }
    return false;
  }

  /** Whether batches wait for a checkpoint or a digest, which would otherwise fill the heap. */
  boolean isHeldBack() {
    return live && (parts.checkpoints.holdsBack() || parts.audits.holdsBack());
  }

  /** A replay serves nobody, so it may as well wait for the disk. */
  private boolean isAtHand(Command command) {
    Batch batch = (Batch) command.body().payload();
    if (batch.isResident() || !live) {
      return true;
    }
    if (!isFetching) {
      isFetching = true;
      parts.journal.reads().fetch(batch, () -> isFetching = false);
    }
    return false;
  }

  private void execute(EpochRun current, Command command) {
    context.platform().observer().running(current.epoch, command);
    current.highestRun = Math.max(current.highestRun, command.time());
    Batch batch = (Batch) command.body().payload();
    Decoder items = batch.open();
    batch.ran();
    Proposal<R> own = parts.proposals.take(command.id());
    Completion<Boolean> ending = own == null ? null : own.ending;
    if (Batch.isClose(items)) {
      Close close =
          new Close(Batch.closeOf(items, context).after(command.id()), command.time(), ending);
      pending = close;
      isPendingDurably = !live;
      if (current.epoch.witness() == 0) {
        close();
      } else if (live) {
        parts.journal.afterSync(() -> isPendingDurably |= close.equals(pending));
      }
      return;
    }
    if (applied.contains(command.id())) {
      return;
    }
    if (Batch.nextKind(items) != Batch.AUDIT) {
      apply(current, command, items, own);
    } else if (live) {
      parts.audits.begin(current.epoch, command.id());
    }
    if (command.body().footprint().isAll()) {
      parts.applier.quota.afterBarrier();
      parts.share.renew(own != null);
    }
    if (ending != null) {
      parts.answers.succeed(ending, true);
    }
    if (live && !settling && command.body().footprint().isAll()) {
      parts.checkpoints.afterBarrier(current, command);
    }
  }

  private void apply(EpochRun current, Command command, Decoder items, @Nullable Proposal<R> own) {
    long usedBefore = parts.applier.quota.usedBytes();
    parts.applier.run(
        current.epoch, command, items, own == null ? null : parts.proposals.callersOf(own));
    if (Ids.proposer(command.id()) == current.quorums.self()) {
      parts.share.spend(parts.applier.quota.usedBytes() - usedBefore);
    }
    if (parts.applier.suspects.takeSkipped()) {
      parts.checkpoints.want();
    }
  }

  /** The first CLOSE is sure to be the end of the epoch: neither replica will go on alone. */
  void confirmClose() {
    parts.journal.mark(Objects.requireNonNull(run).number(), EntryCodec.CLOSED);
    close();
  }

  private void close() {
    // Records that were settled alone have no deps, so they must not be told to anyone.
    previous = pending == null ? null : run;
    if (pending == null) {
      settleUpToClose(Objects.requireNonNull(run));
    }
    Close close = Objects.requireNonNull(pending);
    pending = null;
    succeed(close.next(), close.time());
    if (close.ending() != null) {
      parts.answers.succeed(close.ending(), true);
    }
  }

  /**
   * The CLOSE has run somewhere, so all below it was decided, each with this replica's vote or
   * accept. The one that ran it may be dead, or may have forgotten.
   */
  private void settleUpToClose(EpochRun ended) {
    ended.stop();
    settling = true;
    for (Command command : ended.caesar.settleAlone()) {
      if (pending == null) {
        execute(ended, command);
      }
    }
    settling = false;
  }

  /** The witness has given the epoch to this replica. The stop is on disk before anything runs. */
  void takeOver() {
    EpochRun ended = Objects.requireNonNull(run);
    ended.stop();
    settling = true;
    parts.journal.mark(ended.number(), EntryCodec.TAKEOVER);
    parts.journal.afterSync(() -> settleAlone(ended));
  }

  private void settleAlone(EpochRun ended) {
    settling = true;
    String why = "a replica was lost during the change; try again";
    failPending(new UnavailableException(why));
    for (Command command : ended.caesar.settleAlone()) {
      execute(ended, command);
      failPending(new UnavailableException(why));
    }
    settling = false;
    previous = null;
    Member other = ended.epoch.members().get(1 - ended.quorums.self());
    succeed(
        ended.epoch.next(other.name(), new Member(other.name(), 0, other.address())),
        ended.highestRun);
  }

  /** The witness has given the epoch to the other replica, which runs what it sees fit. */
  void standDown() {
    String why = "the other replica went on alone";
    Objects.requireNonNull(run).stop();
    parts.proposals.lose(id -> true, why);
    failPending(new UnknownOutcomeException(why));
  }

  private void succeed(Epoch next, long time) {
    parts.proposals.voidAll();
    Horizon start = Horizon.start(time);
    if (Objects.requireNonNull(run).epoch.version().curia() == 1 && next.version().curia() > 1) {
      leaveFirstVersion();
    }
    Quota quota = parts.applier.quota;
    quota.afterBarrier();
    parts.share.renew(false);
    parts.checkpoints.take(
        Checkpoint.entering(next, start, quota.baseline(), parts.journal), () -> {});
    enter(next, start, 0);
  }

  /** Version 1 kept values as objects. */
  void leaveFirstVersion() {
    parts.checkpoints.abandon();
    try {
      parts.applier.image().values().encodeAll();
    } catch (UnwritableValueException e) {
      throw Suspects.stop(e);
    }
  }

  private void enter(Epoch epoch, Horizon horizon, long reserved) {
    if (run != null) {
      run.stop();
    }
    parts.proposals.failCloses();
    parts.queries.restart();
    parts.outbox.joinCluster(epoch.cluster());
    parts.journal.enter(epoch);
    context.platform().network().require(epoch.version().curia());
    applied = IdSet.EMPTY;
    EpochRun entered = new EpochRun(parts, epoch, horizon);
    entered.caesar.replay(new Entry.Reserved(reserved), 0);
    run = entered;
    enteredMicros = context.nowMicros();
    if (live) {
      entered.start();
      context.report(Event.EPOCH_ENTERED, epoch.describe());
    }
  }

  void failPending(RuntimeException failure) {
    if (pending != null && pending.ending() != null) {
      parts.answers.fail(pending.ending(), failure);
    }
    pending = null;
  }

  /** Lets go of the last epoch once its peers have left it or can copy a checkpoint. */
  void tick() {
    EpochRun old = previous;
    if (old != null && parts.checkpoints.durableEpoch() > old.number()) {
      boolean wanted =
          parts.peers.all().stream()
              .anyMatch(peer -> peer.isReachable() && peer.standing.epoch() == old.number());
      previous = wanted && context.nowMicros() - enteredMicros < LINGER_MICROS ? old : null;
    }
    if (previous == null) {
      parts.checkpoints.releaseLog();
    }
  }

  @Override
  public void entry(long epoch, Entry entry, long position) {
    if (isCurrent(epoch)) {
      context.platform().observer().replayed(Objects.requireNonNull(run).epoch, entry);
      run.caesar.replay(entry, position);
      execute(Long.MAX_VALUE);
    }
  }

  @Override
  public void mark(long epoch, int kind) {
    if (isCurrent(epoch)) {
      if (kind == EntryCodec.TAKEOVER) {
        settleAlone(Objects.requireNonNull(run));
      } else {
        close();
      }
    }
  }

  private boolean isCurrent(long epoch) {
    if (run == null || epoch > run.number()) {
      throw new MalformedException("it belongs to a later checkpoint than the one beside it");
    }
    return epoch == run.number();
  }
}
