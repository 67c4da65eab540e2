package dev.curia.redis.machine;

import dev.curia.redis.data.StringValue;
import dev.curia.redis.data.Value;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.server.Controls;

/** Reads ahead in a unit, so that the store can fetch the coming keys from memory together. */
final class Prefetcher {
  private static final int STEPS = 64;
  private static final int MAX_BYTES = 64 << 10;

  private final Request request = new Request();
  private final int[] hashes = new int[STEPS];

  /**
   * Prefetches for some steps from this position on, and returns the position after them. Most
   * commands name their key first; for the others the hint is merely wasted.
   */
  int prefetch(Unit unit, int position, StateView<Value> state) {
    StepReader steps =
        new StepReader(request, unit.array, unit.offset + position, unit.length - position);
    int count = 0;
    while (count < STEPS && steps.hasNext() && steps.consumed() < MAX_BYTES) {
      if (steps.next() == Steps.REQUEST && request.count() > 1) {
        hashes[count++] = Key.wrap(unit.array, request.start(1), request.length(1)).hashCode();
      }
    }
    Controls.of(state).prefetch(hashes, count, Prefetcher::probe);
    return position + steps.consumed();
  }

  private static int probe(Value value) {
    return value instanceof StringValue string && string.length() > 0
        ? string.byteAt(string.length() / 2) + string.byteAt(string.length() - 1)
        : 0;
  }

  void release() {
    request.release();
  }
}
