package dev.curia.replication.requests;

import dev.curia.replication.apply.Applier;
import dev.curia.replication.caesar.model.Branch;
import dev.curia.replication.caesar.model.Footprint;
import dev.curia.replication.epoch.EpochRun;
import dev.curia.replication.machine.KeySlots;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.machine.UnavailableException;
import dev.curia.replication.platform.Answers;
import dev.curia.replication.platform.Context;
import dev.curia.replication.server.Completion;
import dev.curia.replication.store.Moment;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads, which run at this replica alone. One round serves all that came before it was sent.
 *
 * <p>For one slot, a round asks a quorum which writes to wait for. That will not do for several:
 * writes to x and to y commute, so two replicas may run them in opposite orders, and their readers
 * would see the new x with the old y, and the old x with the new y. So such reads take a place in
 * the order, as an empty batch with their keys.
 *
 * <p>Unless their keys are at rest. If the quorum names no write that had not run here when it was
 * asked, and none has run since, then the state is that of all writes that had run anywhere at that
 * moment. Such reads agree with each other, and so need no place and no sync.
 */
public final class Queries<V> {
  private static final int WINDOW = 4;
  private static final int LONG_LINK_WINDOW = 1024;

  /** After a write has spoiled a round, such reads go straight to the order for this long. */
  private static final long PROBE_REST_MICROS = 100_000;

  private final Context context;
  private final Applier<?, V, ?> applier;
  private final Proposals<?> proposals;
  private final Answers answers;
  private final Slots slots;
  private final Map<Long, List<Query<V, ?>>> rounds = new LinkedHashMap<>();

  /** The rounds of several slots that have asked a quorum, and that a write would spoil. */
  private final Map<Long, Probe<V>> probes = new LinkedHashMap<>();

  private long probeAgainMicros;
  private List<Query<V, ?>> waiting = new ArrayList<>();
  private List<Query<V, ?>> waitingForOrder = new ArrayList<>();
  private int orderedRounds;
  private long count;

  private record Query<V, T>(
      Keys keys, Function<StateView<V>, T> function, Completion<T> completion, long sinceMicros) {}

  private record Probe<V>(EpochRun run, Footprint footprint, List<Query<V, ?>> queries) {}

  public Queries(
      Context context, Applier<?, V, ?> applier, Proposals<?> proposals, Answers answers) {
    this.context = context;
    this.applier = applier;
    this.proposals = proposals;
    this.answers = answers;
    this.slots = new Slots(context.limits().batchSlots());
  }

  public <T> void add(Keys keys, Function<StateView<V>, T> function, Completion<T> completion) {
    if (count * Proposal.REQUEST_BYTES > context.limits().queuedBytes()) {
      answers.fail(completion, new UnavailableException("too many reads are waiting"));
      return;
    }
    count++;
    (KeySlots.isOne(keys) ? waiting : waitingForOrder)
        .add(new Query<>(keys, function, completion, context.nowMicros()));
  }

  /** Answers at once, from whatever this replica has run. */
  public <T> void answerLocally(
      Function<StateView<V>, T> function, Completion<T> completion, Moment time) {
    answer(new Query<>(Keys.all(), function, completion, 0), time);
  }

  public boolean isEmpty() {
    return count == 0;
  }

  public boolean hasUnasked() {
    return !waiting.isEmpty() || !waitingForOrder.isEmpty();
  }

  public void ask(EpochRun run) {
    boolean wide = run.caesar.timing().isWan();
    int window = wide ? LONG_LINK_WINDOW : WINDOW;
    slots.setWide(wide);
    if (!waiting.isEmpty() && rounds.size() < window) {
      rounds.put(run.caesar.read(footprintOf(waiting)), waiting);
      waiting = new ArrayList<>();
    }
    Moment time = waitingForOrder.isEmpty() ? null : run.time();
    if (time != null && orderedRounds + probes.size() < window) {
      Footprint footprint = footprintOf(waitingForOrder);
      if (context.nowMicros() < probeAgainMicros
          || run.caesar.hasRecentConflict(footprint, other -> other.body().payload().size() > 0)) {
        order(waitingForOrder, footprint, time);
      } else {
        long number = run.caesar.read(footprint);
        rounds.put(number, waitingForOrder);
        probes.put(number, new Probe<>(run, footprint, waitingForOrder));
      }
      waitingForOrder = new ArrayList<>();
    }
  }

  /** The state is about to change in these slots, so the rounds that read any must be ordered. */
  public void disturb(Footprint changed) {
    if (probes.isEmpty()) {
      return;
    }
    for (var all = probes.entrySet().iterator(); all.hasNext(); ) {
      Map.Entry<Long, Probe<V>> entry = all.next();
      Probe<V> probe = entry.getValue();
      if (probe.footprint().conflictsWith(changed)) {
        probe.run().caesar.cancelRead(entry.getKey());
        probe.run().reached(Branch.READ_DISTURBED);
        rounds.remove(entry.getKey());
        waitingForOrder.addAll(0, probe.queries());
        probeAgainMicros =
            context.nowMicros() + PROBE_REST_MICROS + probe.run().caesar.timing().patienceMicros();
        all.remove();
      }
    }
  }

  private Footprint footprintOf(List<Query<V, ?>> round) {
    round.forEach(query -> slots.addReads(query.keys()));
    return slots.drain();
  }

  private void order(List<Query<V, ?>> round, Footprint footprint, Moment time) {
    orderedRounds++;
    Consumer<Consumer<Query<V, ?>>> end =
        each -> {
          orderedRounds--;
          count -= round.size();
          round.forEach(each);
        };
    proposals.submitEmpty(
        footprint,
        round.get(0).sinceMicros(),
        Answers.completion(
            ran -> end.accept(query -> answer(query, time)),
            // Whether an empty batch ran makes no difference to anyone.
            failure -> end.accept(query -> refuse(query, String.valueOf(failure.getMessage())))));
  }

  /** Answers the rounds that are ready, and tells whether there were any. */
  public boolean answer(EpochRun run) {
    boolean any = false;
    Moment time = rounds.isEmpty() ? null : run.time();
    while (time != null && !rounds.isEmpty()) {
      Long number = run.caesar.nextReadable();
      List<Query<V, ?>> round = number == null ? null : rounds.remove(number);
      if (round == null) {
        break;
      }
      if (probes.remove(number) != null) {
        run.reached(Branch.READ_UNDISTURBED);
      }
      any = true;
      count -= round.size();
      round.forEach(query -> answer(query, time));
    }
    return any;
  }

  private <T> void answer(Query<V, T> query, Moment time) {
    T result;
    try {
      result = query.function().apply(applier.view(query.keys(), time));
    } catch (Throwable thrown) {
      // A query changes nothing, so whatever it throws is its caller's alone.
      answers.fail(
          query.completion(),
          thrown instanceof RuntimeException e ? e : new RuntimeException(thrown));
      return;
    }
    answers.succeed(query.completion(), result);
    applier.quota.pulse();
  }

  private void refuse(Query<V, ?> query, String why) {
    answers.fail(query.completion(), new UnavailableException(why));
  }

  /** A round says nothing about a later epoch, so its reads start again. */
  public void restart() {
    disturb(Footprint.ALL);
    rounds.values().forEach(waiting::addAll);
    rounds.clear();
  }

  /** Fails every read that came by then. Those in a batch fail with it. */
  public void expire(@Nullable EpochRun run, long cameByMicros, String why) {
    for (Map.Entry<Long, List<Query<V, ?>>> round : rounds.entrySet()) {
      expire(round.getValue(), cameByMicros, why);
      if (round.getValue().isEmpty() && run != null) {
        run.caesar.cancelRead(round.getKey());
      }
    }
    rounds.values().removeIf(List::isEmpty);
    probes.keySet().retainAll(rounds.keySet());

    expire(waiting, cameByMicros, why);
    expire(waitingForOrder, cameByMicros, why);
  }

  private void expire(List<Query<V, ?>> queries, long cameByMicros, String why) {
    for (Query<V, ?> query : queries) {
      if (query.sinceMicros() <= cameByMicros) {
        count--;
        refuse(query, why);
      }
    }
    queries.removeIf(query -> query.sinceMicros() <= cameByMicros);
  }
}
