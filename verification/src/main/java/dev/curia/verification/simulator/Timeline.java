package dev.curia.verification.simulator;

import java.util.PriorityQueue;
import java.util.Queue;

/** Simulated time. Steps that are due together run in the order in which they were added. */
final class Timeline {
  private final Queue<Step> steps = new PriorityQueue<>();
  private long nowMicros;
  private long added;

  private record Step(long micros, long number, Runnable action) implements Comparable<Step> {
    @Override
    public int compareTo(Step other) {
      return micros != other.micros
          ? Long.compare(micros, other.micros)
          : Long.compare(number, other.number);
    }
  }

  long nowMicros() {
    return nowMicros;
  }

  void after(long micros, Runnable action) {
    steps.add(new Step(nowMicros + micros, added++, action));
  }

  void runFor(long micros) {
    long end = nowMicros + micros;
    while (!steps.isEmpty() && steps.element().micros <= end) {
      Step step = steps.remove();
      nowMicros = step.micros;
      step.action.run();
    }
    nowMicros = end;
  }
}
