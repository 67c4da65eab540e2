package dev.curia.replication.requests;

import dev.curia.replication.apply.TimedTable;
import dev.curia.replication.epoch.EpochRun;
import dev.curia.replication.machine.CommandFailedException;
import dev.curia.replication.machine.Key;
import dev.curia.replication.platform.Answers;
import dev.curia.replication.platform.Context;
import dev.curia.replication.store.Moment;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Proposes what has fallen due in one table: the commands of timers, or the ends of idle sessions.
 *
 * <p>Every replica finds the same records due. A second proposal does no harm, since the first to
 * run removes its record, but it is wasted. So each replica leaves a record for a while to each
 * live voter before it.
 */
final class Sweeper<T, R> {
  private static final long TURN_MICROS = 500_000;
  private static final long RETRY_MICROS = 1_000_000;
  private static final int MAX_IN_FLIGHT = 1024;

  private final Context context;
  private final Proposals<R> proposals;
  private final Supplier<TimedTable<T>> table;
  private final BiFunction<Key, T, Request> requests;

  /** Where the pass has got to. Records that cannot run now then keep no later one waiting. */
  private TimedTable.@Nullable Place cursor;

  private int inFlight;
  private boolean hasFailed;
  private long notBeforeMicros;

  Sweeper(
      Context context,
      Proposals<R> proposals,
      Supplier<TimedTable<T>> table,
      BiFunction<Key, T, Request> requests) {
    this.context = context;
    this.proposals = proposals;
    this.table = table;
    this.requests = requests;
  }

  /** Proposes some of the records whose time is at least this long ago. */
  void sweep(EpochRun run, long ageMicros) {
    if (inFlight > 0 || table.get().size() == 0 || context.nowMicros() < notBeforeMicros) {
      return;
    }
    Moment time = run.time();
    if (time != null && run.epoch.version().curia() > 1 && run.hasQuorum()) {
      proposeUpTo(time.nowMicros() - ageMicros - turnMicros(run));
    }
  }

  private static long turnMicros(EpochRun run) {
    long micros = 0;
    for (int replica = 0; replica < run.quorums.self(); replica++) {
      micros += run.suspected(replica) ? 0 : TURN_MICROS + 4 * run.roundTripMicros(replica);
    }
    return micros;
  }

  private void proposeUpTo(long micros) {
    long bytesBefore = proposals.waitingBytes();
    for (int left = MAX_IN_FLIGHT;
        left > 0 && proposals.waitingBytes() - bytesBefore < context.limits().batchBytes();
        left--) {
      TimedTable.Place next = table.get().next(cursor);
      if (next == null || next.micros() > micros) {
        endPass();
        return;
      }
      cursor = next;
      propose(next.key());
    }
  }

  private void endPass() {
    cursor = null;
    notBeforeMicros = hasFailed ? context.nowMicros() + RETRY_MICROS : 0;
    hasFailed = false;
  }

  private void propose(Key key) {
    Request request;
    try {
      request = requests.apply(key, Objects.requireNonNull(table.get().get(key)));
    } catch (RuntimeException e) {
      context.warn(
          "the timer of '" + key + "' waits, since this program cannot read its command: " + e);
      hasFailed = true;
      return;
    }
    inFlight++;
    proposals.submit(
        request, Answers.completion(ran -> inFlight--, failure -> failed(key, failure)));
  }

  private void failed(Key key, RuntimeException failure) {
    inFlight--;
    if (failure instanceof CommandFailedException) {
      context.warn("the command of the timer of '" + key + "' failed: " + failure.getMessage());
    } else {
      notBeforeMicros = context.nowMicros() + (cursor == null ? RETRY_MICROS : 0);
      hasFailed = cursor != null;
    }
  }
}
