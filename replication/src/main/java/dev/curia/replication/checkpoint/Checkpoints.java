package dev.curia.replication.checkpoint;

import dev.curia.replication.apply.Applier;
import dev.curia.replication.caesar.Command;
import dev.curia.replication.caesar.model.Horizon;
import dev.curia.replication.epoch.EpochRun;
import dev.curia.replication.image.ImageWriter;
import dev.curia.replication.journal.Journal;
import dev.curia.replication.log.Volume;
import dev.curia.replication.machine.UnavailableException;
import dev.curia.replication.model.Baseline;
import dev.curia.replication.model.Checkpoint;
import dev.curia.replication.model.Epoch;
import dev.curia.replication.platform.Answers;
import dev.curia.replication.platform.Context;
import dev.curia.replication.platform.Event;
import dev.curia.replication.platform.Platform;
import dev.curia.replication.requests.Proposals;
import dev.curia.replication.server.Completion;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides when to write the state down, and then gives up the log that it replaces.
 *
 * <p>One is taken at the start of each epoch, and at a barrier once the log has grown to half the
 * state, or would take about as long to replay, so that disk, memory and restart time follow the
 * size of the data.
 */
public final class Checkpoints {
  /** How much longer the log may grow while a peer that catches up still needs it. */
  private static final int HELD_FACTOR = 4;

  private static final long HOLD_MICROS = 1_000_000;

  /** A voter that trails by less than this can fetch batches, and needs no snapshot. */
  private static final long TRAILING_MICROS = 5_000_000;

  /** What a microsecond of running commands counts as, in bytes of log. */
  private static final int BYTES_PER_MICRO = 64;

  private final Context context;
  private final Journal journal;
  private final Applier<?, ?, ?> applier;
  private final Proposals<?> proposals;
  private final Answers answers;
  private final DraftFile draftFile;

  private @Nullable Checkpoint durable;
  private long itemsAtDurable;
  private long durableBytes;
  private long logStart;
  private long releasedBefore;
  private long weightAtLast;
  private long microsSinceLast;
  private boolean isWanted;
  private long heldUntilMicros;
  private boolean barrierIsOut;

  /** Backups whose barrier has run, so that any checkpoint from now on will do. */
  private final List<Completion<Volume.File>> backups = new ArrayList<>();

  /** Backups whose checkpoint is being synced. */
  private final List<Completion<Volume.File>> opening = new ArrayList<>();

  private @Nullable Draft draft;
  private @Nullable Covered covered;
  private int committing;

  /** The batches that the checkpoint on disk covers, while they are kept for peers that trail. */
  private record Covered(EpochRun run, Horizon horizon, long untilMicros) {}

  private record Draft(
      Checkpoint header,
      CheckpointFile file,
      ImageWriter writer,
      int backups,
      long itemsRun,
      Runnable done) {}

  public Checkpoints(
      Context context,
      Journal journal,
      Applier<?, ?, ?> applier,
      Proposals<?> proposals,
      Answers answers,
      DraftFile draftFile) {
    this.draftFile = draftFile;
    this.context = context;
    this.journal = journal;
    this.applier = applier;
    this.proposals = proposals;
    this.answers = answers;
  }

  /** This replica's header for a state at this horizon, in its present epoch. */
  public Checkpoint headerWithin(EpochRun run, Horizon horizon, Baseline baseline) {
    long firstSegment = journal.segmentKeeping(run.caesar.firstPositionOutside(horizon.ids()));
    return new Checkpoint(run.epoch, horizon, run.caesar.reserved(), firstSegment, baseline);
  }

  /** Its header for an epoch of which it has logged nothing. */
  public Checkpoint headerEntering(Epoch epoch, Horizon horizon, Baseline baseline) {
    return new Checkpoint(epoch, horizon, 0, journal.segmentKeeping(Long.MAX_VALUE), baseline);
  }

  /** Notes the checkpoint that is now on disk. */
  public void adopt(Checkpoint header, long bytes) {
    covered = null;
    durable = header;
    itemsAtDurable = applier.itemsRun();
    durableBytes = bytes;
    logStart = header.logStart();
  }

  /** The epoch of the checkpoint on disk, or -1. */
  public long durableEpoch() {
    return durable == null ? -1 : durable.epoch().number();
  }

  /** The header of the checkpoint on disk, if commands have run that no file's state includes. */
  @Nullable Checkpoint outdated() {
    return applier.itemsRun() == itemsAtDurable ? null : durable;
  }

  long durableBytes() {
    return durableBytes;
  }

  public boolean isWriting() {
    return draft != null || committing > 0;
  }

  /** Starts to write the state as it is now, in place of any that is being written. */
  public void take(Checkpoint header, Runnable done) {
    abandon();
    CheckpointFile file = draftFile.begin();
    ImageWriter writer =
        new ImageWriter(applier, header, file::append, context.limits().chunkBytes());
    draft = new Draft(header, file, writer, backups.size(), applier.itemsRun(), done);
    weightAtLast = journal.weight();
    microsSinceLast = 0;
    isWanted = false;
  }

  /** Notes time spent on batches, which a restart would spend again. */
  public void worked(long micros) {
    microsSinceLast += micros;
  }

  /** Asks for a checkpoint soon. */
  public void want() {
    isWanted = true;
  }

  /** Whether batches must wait, since the checkpoint in progress holds too much memory. */
  public boolean holdsBack() {
    return draft != null
        && (draft.writer().copy.holdsBack()
            || draft.file().queuedBytes() > applier.quota.mostBytes() - applier.quota.usedBytes());
  }

  /** Call it just after a batch that says ALL has run. */
  public void afterBarrier(EpochRun run, Command barrier) {
    if (isDue()) {
      Horizon horizon = run.caesar.horizonAt(barrier);
      take(
          headerWithin(run, horizon, applier.quota.baseline()),
          () -> {
            covered = new Covered(run, horizon, context.nowMicros() + TRAILING_MICROS);
            forgetWhenSettled();
          });
    }
  }

  private void forgetWhenSettled() {
    if (covered != null
        && (context.nowMicros() > covered.untilMicros
            || covered.run.isStopped()
            || covered.run.caesar.isSettledByLivePeers(covered.horizon))) {
      covered.run.caesar.forget(covered.horizon);
      covered = null;
    }
  }

  /** Puts off the next checkpoint, which would make this replica forget what a peer is fetching. */
  public void hold() {
    heldUntilMicros = context.nowMicros() + HOLD_MICROS;
  }

  /** Proposes a barrier if none has come by itself. */
  public void tick(EpochRun run) {
    if (isDue() && !barrierIsOut && run.hasQuorum()) {
      barrierIsOut = true;
      proposals.submitBarrier(
          new byte[0], Answers.completion(ran -> barrierIsOut = false, e -> barrierIsOut = false));
    }
  }

  private boolean isDue() {
    long limit = Math.max(context.limits().checkpointBytes(), durableBytes / 2);
    long factor = context.nowMicros() < heldUntilMicros ? HELD_FACTOR : 1;
    long weight = Math.max(journal.weight() - weightAtLast, microsSinceLast * BYTES_PER_MICRO);
    return !isWriting()
        && covered == null
        && (isWanted || !backups.isEmpty() || weight > factor * limit);
  }

  /** Gives up the log that the checkpoint on disk does not need. */
  public void releaseLog() {
    forgetWhenSettled();
    if (covered == null && releasedBefore < logStart) {
      releasedBefore = logStart;
      journal.releaseBefore(logStart);
    }
  }

  public boolean canAdvance() {
    return draft != null && !draft.file().isBusy();
  }

  /** Writes one slice. */
  public void advance() {
    Draft current = draft;
    if (current != null && canAdvance() && !current.writer().advance()) {
      draft = null;
      committing++;
      List<Completion<Volume.File>> served =
          backups.subList(0, Math.min(backups.size(), current.backups()));
      current.file().commit(Checkpoint.FILE, () -> committed(current));
      opening.addAll(served);
      served.forEach(this::open);
      served.clear();
    }
  }

  private void committed(Draft written) {
    committing--;
    adopt(written.header(), written.file().size());
    itemsAtDurable = written.itemsRun();
    written.done().run();
    context.report(Event.CHECKPOINTED, "wrote a checkpoint of " + durableBytes + " bytes");
  }

  /** Gives a checkpoint that holds all that was acknowledged before this call. */
  public void backUp(Completion<Volume.File> completion) {
    proposals.submitBarrier(
        new byte[0], Answers.completion(ran -> backups.add(completion), completion::failed));
  }

  public void failBackups(String why) {
    backups.addAll(opening);
    opening.clear();
    backups.forEach(backup -> answers.fail(backup, new UnavailableException(why)));
    backups.clear();
  }

  /** Gives up the checkpoint that is being written. */
  public void abandon() {
    if (draft != null) {
      draft.writer().copy.cancel();
      draft.file().abandon();
      draft = null;
    }
  }

  private void open(Completion<Volume.File> backup) {
    List<Volume.File> opened = new ArrayList<>();
    Platform platform = context.platform();
    platform
        .fileWorker()
        .run(
            () -> opened.add(platform.volume().open(Checkpoint.FILE)),
            () -> {
              if (opening.remove(backup)) {
                answers.succeed(backup, opened.get(0));
              }
            });
  }
}
