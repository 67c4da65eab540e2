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
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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

  private Encoder open = new Encoder(256);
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

  /** The completion hears of each item. */
  void submit(Request request, Completion<R> completion) {
    if (sealedWeight > context.limits().queuedBytes()) {
      refuse(request, completion, "too many requests are waiting");
      return;
    }
    if (open.size() == 0) {
      openSinceMicros = context.nowMicros();
    }
    request.writeTo(open);
    for (int item = 0; item < request.keys().size(); item++) {
      openSlots.add(request.keys().get(item));
      openCompletions.add(completion);
    }
    if (open.size() >= context.limits().batchBytes()) {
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
        new Proposal<>(bytes, Footprint.ALL, context.nowMicros(), List.of(), ending);
    sealedWeight += barrier.weight();
    waiting.addFirst(barrier);
  }

  private void seal() {
    Proposal<R> sealed =
        new Proposal<>(open.toBytes(), openSlots.drain(), openSinceMicros, openCompletions, null);
    sealedWeight += sealed.weight();
    waiting.add(sealed);
    openCompletions = new ArrayList<>();
    open.truncate(0);
    if (open.array().length > 4 * context.limits().batchBytes()) {
      open = new Encoder(256);
    }
  }

  boolean isEmpty() {
    return open.size() == 0 && sealedWeight == 0;
  }

  boolean hasUnproposed() {
    return open.size() > 0 || !waiting.isEmpty();
  }

  /** Proposes what the window allows. */
  void propose(EpochRun run, boolean barriersOnly) {
    Timing timing = run.caesar.timing();
    openSlots.setWide(timing.isWide());
    int window = timing.isWide() ? LONG_LINK_WINDOW : WINDOW;
    while (undecided < window && undecidedBytes < WINDOW_BYTES && run.caesar.canPropose()) {
      if (waiting.isEmpty() && open.size() > 0 && context.nowMicros() >= nextSealMicros) {
        seal();
        long spacing = timing.fastQuorumMicros() / BATCHES_PER_TRIP;
        nextSealMicros = timing.isWide() ? context.nowMicros() + spacing : 0;
      }
      Proposal<R> next = barriersOnly ? firstBarrier() : waiting.peek();
      if (next == null) {
        return;
      }
      waiting.remove(next);
      next.decided = false;
      undecided++;
      undecidedBytes += next.bytes.length;
      Batch batch = new Batch(next.bytes, 0, next.bytes.length);
      proposed.put(run.caesar.propose(next.footprint, batch), next);
    }
  }

  /** A batch that is proposed again goes to the front, so a barrier may be anywhere. */
  private @Nullable Proposal<R> firstBarrier() {
    return waiting.stream().filter(proposal -> proposal.ending != null).findFirst().orElse(null);
  }

  long nextWakeMicros() {
    return open.size() > 0 && nextSealMicros > context.nowMicros()
        ? nextSealMicros
        : Long.MAX_VALUE;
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
    if (open.size() > 0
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
