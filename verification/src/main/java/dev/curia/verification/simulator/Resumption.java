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
    long start = cluster.timeline.nowMicros();
    long waited = 0;
    Map<Incarnation, ListClients.Call> calls = new HashMap<>();
    while (calls.values().stream().noneMatch(call -> call.outcome() == Outcome.OK)) {
      // A slow link stays slow, and the time that it takes to carry a large order is not counted.
      waited += cluster.links.isClear() ? POLL_MICROS : 0;
      if (waited > ALLOWED_MICROS + ALLOWED_TRIPS * roundTripMicros
          || cluster.timeline.nowMicros() - start > Cluster.PATIENCE_MICROS) {
        throw new Violation(
            "Resumption",
            "no write succeeds for "
                + (cluster.timeline.nowMicros() - start) / 1_000
                + " ms after the storm");
      }
      for (Incarnation incarnation : cluster.incarnations()) {
        ListClients.Call last = calls.get(incarnation);
        if (last == null || last.outcome() != null) {
          calls.put(incarnation, clients.submit(incarnation, 0, KEY_0));
        }
      }
      cluster.timeline.runFor(POLL_MICROS);
    }
  }
}
