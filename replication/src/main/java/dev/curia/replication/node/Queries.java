package dev.curia.replication.node;

import dev.curia.replication.machine.Completion;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.machine.UnavailableException;
import dev.curia.replication.store.Moment;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads of one key each. One quorum round serves all that came before it was sent. */
final class Queries<V> {
  private static final int WINDOW = 4;
  private static final int LONG_LINK_WINDOW = 1024;

  private final Context context;
  private final Applier<?, V, ?> applier;
  private final Answers answers;
  private final Slots slots;
  private final Map<Long, List<Query<V, ?>>> rounds = new LinkedHashMap<>();
  private List<Query<V, ?>> waiting = new ArrayList<>();
  private long count;

  private record Query<V, T>(
      Key key, Function<StateView<V>, T> function, Completion<T> completion, long sinceMicros) {}

  Queries(Context context, Applier<?, V, ?> applier, Answers answers) {
    this.context = context;
    this.applier = applier;
    this.answers = answers;
    this.slots = new Slots(context.limits().batchSlots());
  }

  <T> void add(Key key, Function<StateView<V>, T> function, Completion<T> completion) {
    if (count * Proposal.REQUEST_BYTES > context.limits().queuedBytes()) {
      answers.fail(completion, new UnavailableException("too many reads are waiting"));
      return;
    }
    count++;
    waiting.add(new Query<>(key, function, completion, context.nowMicros()));
  }

  boolean isEmpty() {
    return count == 0;
  }

  boolean hasUnasked() {
    return !waiting.isEmpty();
  }

  void ask(EpochRun run) {
    boolean wide = run.caesar.timing().isWide();
    if (hasUnasked() && rounds.size() < (wide ? LONG_LINK_WINDOW : WINDOW)) {
      slots.setWide(wide);
      waiting.forEach(query -> slots.addRead(query.key().slot()));
      rounds.put(run.caesar.read(slots.drain()), waiting);
      waiting = new ArrayList<>();
    }
  }

  /** Answers the rounds that are ready, and tells whether there were any. */
  boolean answer(EpochRun run) {
    boolean any = false;
    Moment time = rounds.isEmpty() ? null : run.time();
    while (time != null && !rounds.isEmpty()) {
      Long number = run.caesar.nextReadable();
      List<Query<V, ?>> round = number == null ? null : rounds.remove(number);
      if (round == null) {
        break;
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
      result = query.function().apply(applier.view(Keys.reading(query.key()), time));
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

  /** A round says nothing about a later epoch, so its reads start again. */
  void restart() {
    rounds.values().forEach(waiting::addAll);
    rounds.clear();
  }

  /** Fails every read that came by then. */
  void expire(@Nullable EpochRun run, long cameByMicros, String why) {
    for (Map.Entry<Long, List<Query<V, ?>>> round : rounds.entrySet()) {
      expire(round.getValue(), cameByMicros, why);
      if (round.getValue().isEmpty() && run != null) {
        run.caesar.cancelRead(round.getKey());
      }
    }
    rounds.values().removeIf(List::isEmpty);
    expire(waiting, cameByMicros, why);
  }

  private void expire(List<Query<V, ?>> queries, long cameByMicros, String why) {
    for (Query<V, ?> query : queries) {
      if (query.sinceMicros() <= cameByMicros) {
        count--;
        answers.fail(query.completion(), new UnavailableException(why));
      }
    }
    queries.removeIf(query -> query.sinceMicros() <= cameByMicros);
  }
}
