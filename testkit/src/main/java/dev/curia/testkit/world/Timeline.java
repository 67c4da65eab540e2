package dev.curia.testkit.world;

import java.util.PriorityQueue;
import java.util.Queue;

/** Simulated time. Steps that are due together run in the order in which they were added. */
public final class Timeline {
  private final Queue<Step> steps = new PriorityQueue<>();
  private long nowMicros;
  private long added;
  private int depth;

  private record Step(long micros, long number, Runnable action) implements Comparable<Step> {
    @Override
    public int compareTo(Step other) {
      return micros != other.micros
          ? Long.compare(micros, other.micros)
          : Long.compare(number, other.number);
    }
  }

  public long nowMicros() {
    return nowMicros;
  }

  public void after(long micros, Runnable action) {
    steps.add(new Step(nowMicros + micros, added++, action));
  }

  public void runFor(long micros) {
    long end = nowMicros + micros;
    while (step(end)) {
      // Each step may add more.
    }
  }

  /**
   * Runs the next step if it is due by that time, and tells whether it was. If not, time goes on to
   * then. A step may itself call this, to wait.
   */
  public boolean step(long byMicros) {
    if (steps.isEmpty() || steps.element().micros > byMicros) {
      nowMicros = Math.max(nowMicros, byMicros);
      return false;
    }
    Step step = steps.remove();
    nowMicros = step.micros;
    depth++;
    try {
      step.action.run();
    } finally {
      depth--;
    }
    return true;
  }

  public boolean isInStep() {
    return depth > 0;
  }
}
