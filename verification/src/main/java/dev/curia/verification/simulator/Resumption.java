package dev.curia.verification.simulator;

import dev.curia.verification.history.Outcome;
import java.util.HashMap;
import java.util.Map;

/** Checks that service resumes soon after the faults end, however long they lasted. */
final class Resumption {
  private static final long ALLOWED_MICROS = 1_000_000;
  private static final int ALLOWED_TRIPS = 16;
  private static final long POLL_MICROS = 10_000;
  private static final int KEY_0 = 1;

  private Resumption() {}

  /** Writes at every replica until one write succeeds. */
  static void check(Cluster cluster, ListClients clients, long roundTripMicros) {
    cluster.await("the links are clear", cluster.links::isClear);
    long start = cluster.timeline.nowMicros();
    Map<Life, ListClients.Call> calls = new HashMap<>();
    while (calls.values().stream().noneMatch(call -> call.outcome() == Outcome.OK)) {
      long waited = cluster.timeline.nowMicros() - start;
      if (waited > Long.getLong("allow", ALLOWED_MICROS) + ALLOWED_TRIPS * roundTripMicros) {
        throw new Violation(
            "Resumption", "no write succeeds for " + waited / 1_000 + " ms after the storm");
      }
      for (Life life : cluster.lives()) {
        ListClients.Call last = calls.get(life);
        if (last == null || last.outcome() != null) {
          calls.put(life, clients.submit(life, 0, KEY_0));
        }
      }
      cluster.timeline.runFor(POLL_MICROS);
    }
  }
}
