package dev.curia.replication.requests;

import dev.curia.replication.apply.Applier;
import dev.curia.replication.caesar.Timing;
import dev.curia.replication.caesar.model.Branch;
import dev.curia.replication.caesar.model.Decision;
import dev.curia.replication.caesar.model.Footprint;
import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.epoch.EpochRun;
import dev.curia.replication.log.LogBuffer;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Status;
import dev.curia.replication.machine.UnavailableException;
import dev.curia.replication.machine.UnknownOutcomeException;
import dev.curia.replication.model.Batch;
import dev.curia.replication.model.Epoch;
import dev.curia.replication.model.Limits;
import dev.curia.replication.model.Origin;
import dev.curia.replication.model.Stamp;
import dev.curia.replication.platform.Answers;
import dev.curia.replication.platform.Context;
import dev.curia.replication.server.Completion;
import dev.curia.replication.store.Moment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Gathers requests into batches and sees each through. Only a few batches may be undecided at once,
 * so they grow under load with no timer.
 *
 * <p>A batch is proposed again only when it is certain that the first copy never runs.
 */
public final class Proposals<R> {
  private static final int WINDOW = 2;
  private static final int LONG_LINK_WINDOW = 256;
  private static final int WINDOW_BYTES = 16 << 20;
  private static final int SMALL_BYTES = 64 << 10;

  /** On long links, batches are spaced so that about this many leave in one round trip. */
  private static final int BATCHES_PER_TRIP = 64;

  /** Requests that came this far apart do not share a batch, and so a deadline. */
  private static final long MAX_OPEN_MICROS = 100_000;

  private final Context context;
  private final Answers answers;
  private final Share share;
  private final Forwards forwards;

  private Encoder open = blank();
  private int openVersion = 1;
  private int clusterVersion = 1;
  private List<Completion<R>> openCompletions = new ArrayList<>();
  private final Slots openSlots;
  private final BitSet openGrouped = new BitSet();
  private int maxRequestBytes = Limits.MAX_COMMAND_BYTES;
  private long openSinceMicros;

  private final Deque<Proposal<R>> waiting = new ArrayDeque<>();
  private final Map<Long, Proposal<R>> proposed = new LinkedHashMap<>();
  private long sealedWeight;
  private int undecided;
  private long undecidedBytes;
  private long nextSealMicros;
  private final Map<Branch, Long> decisions = new EnumMap<>(Branch.class);

  public Proposals(Context context, Answers answers, Share share, Forwards forwards) {
    this.forwards = forwards;
    this.share = share;
    this.context = context;
    this.answers = answers;
    this.openSlots = new Slots(context.limits().batchSlots());
  }

  private static Encoder blank() {
    return new Encoder(256).raw(new byte[Stamp.BYTES], 0, Stamp.BYTES);
  }

  private boolean hasOpen() {
    return !openCompletions.isEmpty();
  }

  /** The completion hears of each item. */
  void submit(Request request, Completion<R> completion) {
    submit(request, item -> completion);
  }

  /** Each item has its own completion, by its index. */
  public void submit(Request request, IntFunction<Completion<R>> completions) {
    boolean isFull = sealedWeight > context.limits().queuedBytes();
    if (isFull && !isFullOfLargeRequests()) {
      refuse(request, completions, queueIsFull());
      return;
    }
    // One that may have to be refused goes in a batch of its own.
    boolean isAhead = request.version() > clusterVersion;
    if (isAhead && hasOpen()) {
      seal();
    }
    if (!hasOpen()) {
      openSinceMicros = context.nowMicros();
    }
    int start = open.size();
    request.writeTo(open);
    int bytes = open.size() - start;
    if (bytes > maxRequestBytes || (isFull && bytes > SMALL_BYTES)) {
      refuse(request, completions, bytes > maxRequestBytes ? tooLarge(bytes) : queueIsFull());
      open = start == Stamp.BYTES ? blank() : open;
      open.truncate(start);
      return;
    }
    if (request.keys().size() > 1) {
      openGrouped.set(openCompletions.size(), openCompletions.size() + request.keys().size());
    }
    openVersion = request.version();
    for (int item = 0; item < request.keys().size(); item++) {
      openSlots.add(request.keys().get(item));
      openCompletions.add(completions.apply(item));
    }
    if (isAhead || open.size() - Stamp.BYTES >= context.limits().batchBytes()) {
      seal();
    }
  }

  /** Two requests of the largest size fill the queue, and must not shut out every small one. */
  private boolean isFullOfLargeRequests() {
    long others = 0;
    for (Iterable<Proposal<R>> proposals : List.of(waiting, proposed.values())) {
      for (Proposal<R> proposal : proposals) {
        others +=
            proposal.bytes.length > 2L * context.limits().batchBytes() + SMALL_BYTES
                ? 0
                : proposal.weight();
        if (others > context.limits().queuedBytes() / 4) {
          return false;
        }
      }
    }
    return true;
  }

  private static RuntimeException queueIsFull() {
    return new UnavailableException("too many requests are waiting");
  }

  private RuntimeException tooLarge(int bytes) {
    return new IllegalArgumentException(
        "a request of %d bytes is over the limit of %d, a fourteenth of the smallest member's heap"
            .formatted(bytes, maxRequestBytes));
  }

  /** Lowers the limit on a request to what the smallest member can hold. */
  public void limitRequests(int bytes) {
    maxRequestBytes = bytes;
  }

  public void refuse(
      Request request, IntFunction<Completion<R>> completions, RuntimeException why) {
    for (int item = 0; item < request.keys().size(); item++) {
      answers.fail(completions.apply(item), why);
    }
  }

  /** About the memory that the requests take which have not been answered. */
  long waitingBytes() {
    return sealedWeight + open.size();
  }

  /**
   * Proposes an empty batch, which runs after all that conflicts with it and was answered before.
   */
  void submitEmpty(Footprint footprint, long sinceMicros, Completion<Boolean> ending) {
    Proposal<R> empty = new Proposal<>(new byte[0], 1, footprint, sinceMicros, List.of(), ending);
    sealedWeight += empty.weight();
    waiting.add(empty);
  }

  /** Proposes a batch that conflicts with all others: an empty barrier, or a CLOSE. */
  public void submitBarrier(byte[] bytes, Completion<Boolean> ending) {
    submitBarrier(bytes, 0, ending);
  }

  private void submitBarrier(byte[] bytes, long earliest, Completion<Boolean> ending) {
    Proposal<R> barrier =
        new Proposal<>(bytes, 1, Footprint.ALL, context.nowMicros(), List.of(), ending);
    barrier.earliest = earliest;
    sealedWeight += barrier.weight();
    waiting.addFirst(barrier);
  }

  /** Finds out the fate of forwarded batches that are overdue. */
  public void tick(EpochRun run) {
    Forwards.Fence fence = forwards.dueFence(run);
    if (fence == null) {
      return;
    }
    submitBarrier(
        new byte[0],
        fence.earliest(),
        Answers.completion(
            _ -> {
              forwards.fenceEnded();
              fence.ids().reversed().forEach(id -> forwardedInVain(run, id, Branch.FORWARD_FENCED));
            },
            _ -> forwards.fenceEnded()));
  }

  /** The id by which this replica knows a forwarded batch, or {@link Ids#NONE}. */
  public long idOf(Origin origin) {
    return forwards.idOf(origin);
  }

  /** It is certain that the batch never runs as it was forwarded. */
  public void forwardedInVain(EpochRun run, long id, Branch proof) {
    Proposal<R> proposal = withdraw(id);
    if (proposal != null) {
      run.reached(proof);
      forwards.rest();
      retry(proposal);
    }
  }

  /** Takes a batch out of those that are proposed, if it is there. */
  private @Nullable Proposal<R> withdraw(long id) {
    Proposal<R> proposal = proposed.remove(id);
    if (proposal != null) {
      forwards.close(id);
      leaveWindow(proposal);
      share.giveBack(proposal.parts);
    }
    return proposal;
  }

  private void seal() {
    Proposal<R> sealed =
        new Proposal<>(
            open.toBytes(), openVersion, openSlots.drain(), openSinceMicros, openCompletions, null);
    sealed.grouped.or(openGrouped);
    openGrouped.clear();
    sealedWeight += sealed.weight();
    waiting.add(sealed);
    openCompletions = new ArrayList<>();
    open.truncate(Stamp.BYTES);
    if (open.array().length > LogBuffer.KEPT_BUFFER_BYTES) {
      open = blank();
    }
  }

  public boolean isEmpty() {
    return !hasOpen() && sealedWeight == 0;
  }

  public boolean hasUnproposed() {
    return hasOpen() || !waiting.isEmpty();
  }

  /** Proposes what the window allows. */
  public void propose(EpochRun run, boolean barriersOnly, BooleanSupplier versionIsRising) {
    Moment time = run.time();
    clusterVersion = run.epoch.version().machine();
    Timing timing = run.caesar.timing();
    openSlots.setWide(timing.isWan());
    int window = timing.isWan() ? LONG_LINK_WINDOW : WINDOW;
    while (time != null
        && undecided < window
        && undecidedBytes < Math.min(WINDOW_BYTES, context.settings().capacity().heapBytes() / 64)
        && run.caesar.canPropose()) {
      if (waiting.isEmpty() && hasOpen() && context.nowMicros() >= nextSealMicros) {
        seal();
        long spacing = timing.fastQuorumMicros() / BATCHES_PER_TRIP;
        nextSealMicros = timing.isWan() ? context.nowMicros() + spacing : 0;
      }
      Proposal<R> next = barriersOnly ? firstBarrier() : waiting.peek();
      if (next != null && next.version > clusterVersion && versionIsRising.getAsBoolean()) {
        next = firstBarrier();
      }
      if (next == null) {
        return;
      }
      waiting.remove(next);
      if (next.version > clusterVersion) {
        fail(
            next,
            new UnavailableException(
                "the command needs version %d of the state machine, and the cluster stays at %d until every member supports it"
                    .formatted(next.version, clusterVersion)));
        continue;
      }
      next.decided = false;
      undecided++;
      undecidedBytes += next.bytes.length;
      next.parts = partsFor(next, run.epoch, timing.isWan());
      Batch batch = next.batchFor(run.epoch, share.stamp(run.epoch, time, next.parts));
      Footprint footprint = next.parts == Share.NONE ? Footprint.ALL : next.footprint;
      long id = next.ending == null ? forwards.offer(run, footprint, batch) : Ids.NONE;
      proposed.put(id != Ids.NONE ? id : run.caesar.propose(footprint, batch, next.earliest), next);
    }
  }

  private int partsFor(Proposal<R> batch, Epoch epoch, boolean onLongLinks) {
    if (batch.footprint.isAll()) {
      return Share.NONE;
    }
    return batch.ending != null ? 0 : share.take(epoch, batch, onLongLinks);
  }

  /** A batch that is proposed again goes to the front, so a barrier may be anywhere. */
  private @Nullable Proposal<R> firstBarrier() {
    return waiting.stream().filter(proposal -> proposal.ending != null).findFirst().orElse(null);
  }

  public long nextWakeMicros() {
    return hasOpen() && nextSealMicros > context.nowMicros() ? nextSealMicros : Long.MAX_VALUE;
  }

  public void decided(long id, Decision decision, Branch path) {
    Proposal<R> proposal = proposed.get(id);
    if (proposal == null) {
      return;
    }
    leaveWindow(proposal);
    if (decision.isNoop()) {
      withdraw(id);
      retry(proposal);
    } else {
      decisions.merge(path, (long) proposal.completions.size(), Long::sum);
    }
  }

  /** Takes the batch that is about to run, if anyone here still waits for it. */
  public @Nullable Proposal<R> take(long id) {
    Proposal<R> proposal = withdraw(id);
    if (proposal == null || proposal.givenUp) {
      return null;
    }
    sealedWeight -= proposal.weight();
    return proposal;
  }

  public Applier.Callers<R> callersOf(Proposal<R> running) {
    return new Applier.Callers<>() {
      @Override
      public int count() {
        return running.completions.size();
      }

      @Override
      public Completion<R> completion(int index) {
        return running.completions.get(index);
      }

      @Override
      public void ranShort(int index, Decoder item) {
        if (running.grouped.get(index)) {
          share.forget();
          answers.fail(
              completion(index),
              new UnavailableException(
                  "the command needs more room than its batch was given; send it again"));
        } else {
          proposeAsBarrier(running, item, completion(index));
        }
      }
    };
  }

  /** A barrier gets all the room that there is. */
  private void proposeAsBarrier(Proposal<R> from, Decoder item, Completion<R> completion) {
    byte[] bytes = blank().raw(item.array(), item.skip(0), item.remaining()).toBytes();
    Proposal<R> again =
        new Proposal<>(
            bytes, from.version, Footprint.ALL, from.sinceMicros, List.of(completion), null);
    sealedWeight += again.weight();
    waiting.add(again);
  }

  /** The epoch ended here, so what has not run never will. */
  public void voidAll() {
    for (long id : List.copyOf(proposed.keySet()).reversed()) {
      retry(Objects.requireNonNull(withdraw(id)));
    }
  }

  /** A CLOSE is meant for one epoch alone. */
  public void failCloses() {
    for (Proposal<R> close : waiting.stream().filter(Proposal::isClose).toList()) {
      waiting.remove(close);
      fail(close, new UnavailableException("another change of members came first; try again"));
    }
  }

  /**
   * These batches may have run elsewhere, with nobody left to give their results. So may any that
   * was forwarded, since its id is not known here.
   */
  public void lose(LongPredicate ids, String why) {
    for (long id : List.copyOf(proposed.keySet())) {
      Proposal<R> lost = Forwards.isForwarded(id) || ids.test(id) ? withdraw(id) : null;
      if (lost != null) {
        giveUp(lost, why);
      }
    }
  }

  /**
   * Fails every request that came by the first time, or if it is proposed and may write, by the
   * second.
   */
  public void expire(long cameByMicros, long proposedByMicros, String why) {
    if (hasOpen()
        && openSinceMicros <= Math.max(cameByMicros, context.nowMicros() - MAX_OPEN_MICROS)) {
      seal();
    }
    for (int left = waiting.size(); left > 0; left--) {
      Proposal<R> proposal = waiting.remove();
      if (proposal.sinceMicros <= cameByMicros) {
        fail(proposal, new UnavailableException(why));
      } else {
        waiting.add(proposal);
      }
    }
    for (Proposal<R> proposal : proposed.values()) {
      if (proposal.sinceMicros <= (proposal.ending == null ? proposedByMicros : cameByMicros)) {
        giveUp(proposal, why);
      }
    }
  }

  public Status.Decisions decisions() {
    return new Status.Decisions(
        decisions.getOrDefault(Branch.FAST, 0L),
        decisions.getOrDefault(Branch.SLOW, 0L),
        decisions.getOrDefault(Branch.RETRIED, 0L),
        decisions.getOrDefault(Branch.RECOVERED, 0L));
  }

  /** The id of the oldest batch that is undecided, or {@link Ids#NONE}. */
  public long oldestUndecided() {
    for (Map.Entry<Long, Proposal<R>> entry : proposed.entrySet()) {
      if (!entry.getValue().decided && !Forwards.isForwarded(entry.getKey())) {
        return entry.getKey();
      }
    }
    return Ids.NONE;
  }

  private void retry(Proposal<R> proposal) {
    if (!proposal.givenUp) {
      waiting.addFirst(proposal);
    }
  }

  private void leaveWindow(Proposal<R> proposal) {
    if (!proposal.decided) {
      proposal.decided = true;
      undecided--;
      undecidedBytes -= proposal.bytes.length;
    }
  }

  private void giveUp(Proposal<R> proposal, String why) {
    if (!proposal.givenUp) {
      proposal.givenUp = true;
      fail(proposal, new UnknownOutcomeException(why));
    }
  }

  private void fail(Proposal<R> proposal, RuntimeException failure) {
    sealedWeight -= proposal.weight();
    proposal.completions.forEach(completion -> answers.fail(completion, failure));
    if (proposal.ending != null) {
      answers.fail(proposal.ending, failure);
    }
  }
}
