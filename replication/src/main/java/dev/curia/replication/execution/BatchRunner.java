package dev.curia.replication.execution;

import dev.curia.replication.apply.Applier;
import dev.curia.replication.audit.Audits;
import dev.curia.replication.caesar.Command;
import dev.curia.replication.caesar.model.Branch;
import dev.curia.replication.caesar.model.IdSet;
import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.checkpoint.Checkpoints;
import dev.curia.replication.epoch.Close;
import dev.curia.replication.epoch.EpochRun;
import dev.curia.replication.epoch.Lifecycle;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.model.Batch;
import dev.curia.replication.model.Origin;
import dev.curia.replication.platform.Answers;
import dev.curia.replication.platform.Context;
import dev.curia.replication.requests.Proposal;
import dev.curia.replication.requests.Proposals;
import dev.curia.replication.requests.Queries;
import dev.curia.replication.requests.Share;
import dev.curia.replication.server.Completion;
import org.jspecify.annotations.Nullable;

/** Runs one decided batch, and tells the parts that go by what has run. */
public final class BatchRunner<R> {
  private final Context context;
  private final Lifecycle lifecycle;
  private final Applier<?, ?, R> applier;
  private final Proposals<R> proposals;
  private final Queries<?> queries;

  private final Share share;
  private final Checkpoints checkpoints;
  private final Audits audits;
  private final Answers answers;

  /** The batches of this epoch whose effects the state already had when it was read. */
  private IdSet skipped = IdSet.EMPTY;

  public BatchRunner(
      Context context,
      Lifecycle lifecycle,
      Applier<?, ?, R> applier,
      Proposals<R> proposals,
      Queries<?> queries,
      Share share,
      Checkpoints checkpoints,
      Audits audits,
      Answers answers) {
    this.context = context;
    this.lifecycle = lifecycle;
    this.applier = applier;
    this.proposals = proposals;
    this.queries = queries;

    this.share = share;
    this.checkpoints = checkpoints;
    this.audits = audits;
    this.answers = answers;
  }

  /** Notes which batches the state that was just read includes, beyond its checkpoint's. */
  void skip(IdSet included) {
    skipped = included;
  }

  /** Every batch of this epoch whose effects the state has. */
  public IdSet applied() {
    EpochRun run = lifecycle.run();
    return run == null ? skipped : skipped.union(run.caesar.doneIds());
  }

  /** Whether batches wait for a checkpoint or a digest, which would otherwise fill the heap. */
  public boolean isHeldBack() {
    return lifecycle.isLive() && (checkpoints.holdsBack() || audits.holdsBack());
  }

  /** Runs the batch. If it is a CLOSE, it is only read, and is left to the caller. */
  @Nullable Close run(EpochRun run, Command command) {
    context.platform().observer().running(run.epoch, command);
    run.highestRun = Math.max(run.highestRun, command.time());
    Batch batch = (Batch) command.body().payload();
    Decoder items = batch.open();
    batch.ran();
    Origin origin = Origin.read(items);
    long id = origin == null ? command.id() : proposals.idOf(origin);
    boolean isLate = origin != null && command.time() > origin.deadline();
    if (isLate) {
      proposals.forwardedInVain(run, id, Branch.FORWARD_LATE);
    }
    Proposal<R> own = proposals.take(id);
    Completion<Boolean> ending = own == null ? null : own.ending;
    if (Batch.isClose(items)) {
      return new Close(
          Batch.closeOf(items, context::requireSupport).after(command.id()),
          command.time(),
          ending);
    } else if (skipped.contains(command.id())) {
      return null;
    }
    if (Batch.nextKind(items) == Batch.AUDIT) {
      if (lifecycle.isLive()) {
        audits.begin(run.epoch, command.id());
      }
    } else if (!isLate) {
      apply(
          run, command, origin == null ? Ids.proposer(command.id()) : origin.replica(), items, own);
    }
    boolean isBarrier = command.body().footprint().isAll();
    if (isBarrier) {
      applier.quota.afterBarrier();
      share.renew(own != null);
    }
    if (ending != null) {
      answers.succeed(ending, true);
    }
    if (isBarrier && lifecycle.isLive() && !lifecycle.isSettling()) {
      checkpoints.afterBarrier(run, command);
    }
    return null;
  }

  private void apply(
      EpochRun run, Command command, int origin, Decoder items, @Nullable Proposal<R> own) {
    if (items.remaining() > 0) {
      queries.disturb(command.body().footprint());
    }
    long usedBefore = applier.quota.usedBytes();
    applier.run(run.epoch, command, items, own == null ? null : proposals.callersOf(own));
    if (origin == run.quorums.self()) {
      share.spend(applier.quota.usedBytes() - usedBefore);
    }
    if (applier.suspects.takeSkipped()) {
      checkpoints.want();
    }
  }
}
