package dev.curia.replication.node;

import dev.curia.replication.caesar.Branch;
import dev.curia.replication.caesar.Decision;
import dev.curia.replication.caesar.Footprint;
import dev.curia.replication.caesar.Ids;
import dev.curia.replication.caesar.Timing;
import dev.curia.replication.machine.Completion;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Status;
import dev.curia.replication.machine.UnavailableException;
import dev.curia.replication.machine.UnknownOutcomeException;
import dev.curia.replication.store.Moment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Gathers requests into batches and sees each through. Only a few batches may be undecided at once,
 * so they grow under load with no timer.
 *
 * <p>A batch is proposed again only when it is certain that the first copy never runs.
 */
final class Proposals<R> {
  private static final int WINDOW = 2;
  private static final int LONG_LINK_WINDOW = 256;
  private static final int WINDOW_BYTES = 16 << 20;

  /** On long links, batches are spaced so that about this many leave in one round trip. */
  private static final int BATCHES_PER_TRIP = 64;

  /** Requests that came this far apart do not share a batch, and so a deadline. */
  private static final long MAX_OPEN_MICROS = 100_000;

  private final Context context;
  private final Answers answers;

  private Encoder open = blank();
  private int openVersion = 1;
  private int clusterVersion = 1;
  private List<Completion<R>> openCompletions = new ArrayList<>();
  private final Slots openSlots;
  private long openSinceMicros;

  private final Deque<Proposal<R>> waiting = new ArrayDeque<>();
  private final Map<Long, Proposal<R>> proposed = new LinkedHashMap<>();
  private long sealedWeight;
  private int undecided;
  private long undecidedBytes;
  private long nextSealMicros;
  private final Map<Branch, Long> decisions = new EnumMap<>(Branch.class);

  Proposals(Context context, Answers answers) {
    this.context = context;
    this.answers = answers;
    this.openSlots = new Slots(context.limits().batchSlots());
  }

  private static Encoder blank() {
    return new Encoder(256).raw(new byte[Batch.TIME_BYTES], 0, Batch.TIME_BYTES);
  }

  private boolean hasOpen() {
    return !openCompletions.isEmpty();
  }

  /** The completion hears of each item. */
  void submit(Request request, Completion<R> completion) {
    if (sealedWeight > context.limits().queuedBytes()) {
      refuse(request, completion, "too many requests are waiting");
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
    request.writeTo(open);
    openVersion = request.version();
    for (int item = 0; item < request.keys().size(); item++) {
      openSlots.add(request.keys().get(item));
      openCompletions.add(completion);
    }
    if (isAhead || open.size() - Batch.TIME_BYTES >= context.limits().batchBytes()) {
      seal();
    }
  }

  void refuse(Request request, Completion<R> completion, String why) {
    UnavailableException refusal = new UnavailableException(why);
    request.keys().forEach(item -> answers.fail(completion, refusal));
  }

  /** Proposes a batch that conflicts with all others: an empty barrier, or a CLOSE. */
  void submitBarrier(byte[] bytes, Completion<Boolean> ending) {
    Proposal<R> barrier =
        new Proposal<>(bytes, 1, Footprint.ALL, context.nowMicros(), List.of(), ending);
    sealedWeight += barrier.weight();
    waiting.addFirst(barrier);
  }

  private void seal() {
    Proposal<R> sealed =
        new Proposal<>(
            open.toBytes(), openVersion, openSlots.drain(), openSinceMicros, openCompletions, null);
    sealedWeight += sealed.weight();
    waiting.add(sealed);
    openCompletions = new ArrayList<>();
    open.truncate(Batch.TIME_BYTES);
    if (open.array().length > 4 * context.limits().batchBytes()) {
      open = blank();
    }
  }

  boolean isEmpty() {
    return !hasOpen() && sealedWeight == 0;
  }

  boolean hasUnproposed() {
    return hasOpen() || !waiting.isEmpty();
  }

  /** Proposes what the window allows. */
  void propose(EpochRun run, boolean barriersOnly, BooleanSupplier versionIsRising) {
    Moment time = run.time();
    clusterVersion = run.epoch.version().machine();
    Timing timing = run.caesar.timing();
    openSlots.setWide(timing.isWide());
    int window = timing.isWide() ? LONG_LINK_WINDOW : WINDOW;
    while (time != null
        && undecided < window
        && undecidedBytes < WINDOW_BYTES
        && run.caesar.canPropose()) {
      if (waiting.isEmpty() && hasOpen() && context.nowMicros() >= nextSealMicros) {
        seal();
        long spacing = timing.fastQuorumMicros() / BATCHES_PER_TRIP;
        nextSealMicros = timing.isWide() ? context.nowMicros() + spacing : 0;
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
      Batch batch = next.batchFor(run.epoch, time);
      proposed.put(run.caesar.propose(next.footprint, batch), next);
    }
  }

  /** A batch that is proposed again goes to the front, so a barrier may be anywhere. */
  private @Nullable Proposal<R> firstBarrier() {
    return waiting.stream().filter(proposal -> proposal.ending != null).findFirst().orElse(null);
  }

  long nextWakeMicros() {
    return hasOpen() && nextSealMicros > context.nowMicros() ? nextSealMicros : Long.MAX_VALUE;
  }

  void decided(long id, Decision decision, Branch path) {
    Proposal<R> proposal = proposed.get(id);
    if (proposal == null) {
      return;
    }
    leaveWindow(proposal);
    if (decision.isNoop()) {
      proposed.remove(id);
      retry(proposal);
    } else {
      decisions.merge(path, (long) proposal.completions.size(), Long::sum);
    }
  }

  /** Takes the batch that is about to run, if anyone here still waits for it. */
  @Nullable Proposal<R> take(long id) {
    Proposal<R> proposal = proposed.remove(id);
    if (proposal == null) {
      return null;
    }
    leaveWindow(proposal);
    if (proposal.givenUp) {
      return null;
    }
    sealedWeight -= proposal.weight();
    return proposal;
  }

  /** The epoch ended here, so what has not run never will. */
  void voidAll() {
    List<Proposal<R>> voided = new ArrayList<>(proposed.values());
    proposed.clear();
    for (int i = voided.size() - 1; i >= 0; i--) {
      leaveWindow(voided.get(i));
      retry(voided.get(i));
    }
  }

  /** A CLOSE is meant for one epoch alone. */
  void failCloses() {
    for (Proposal<R> close : waiting.stream().filter(Proposal::isClose).toList()) {
      waiting.remove(close);
      fail(close, new UnavailableException("another change of members came first; try again"));
    }
  }

  /** These batches may have run elsewhere, with nobody left to give their results. */
  void lose(LongPredicate ids, String why) {
    for (Long id : List.copyOf(proposed.keySet())) {
      Proposal<R> lost = ids.test(id) ? proposed.remove(id) : null;
      if (lost != null) {
        leaveWindow(lost);
        giveUp(lost, why);
      }
    }
  }

  /** Fails every request that came by then. */
  void expire(long cameByMicros, String why) {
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
      if (proposal.sinceMicros <= cameByMicros) {
        giveUp(proposal, why);
      }
    }
  }

  Status.Decisions decisions() {
    return new Status.Decisions(
        decisions.getOrDefault(Branch.FAST, 0L),
        decisions.getOrDefault(Branch.SLOW, 0L),
        decisions.getOrDefault(Branch.RETRIED, 0L),
        decisions.getOrDefault(Branch.RECOVERED, 0L));
  }

  /** The id of the oldest batch that is undecided, or {@link Ids#NONE}. */
  long oldestUndecided() {
    for (Map.Entry<Long, Proposal<R>> entry : proposed.entrySet()) {
      if (!entry.getValue().decided) {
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
