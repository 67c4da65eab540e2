package dev.curia.redis.client.shared;

import dev.curia.redis.budget.Budget;
import dev.curia.redis.budget.Cost;
import dev.curia.server.port.Scheduler;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * The connections that have more to do than they were let do at once: messages to send, or requests
 * to take. They go on in turn, a few milliseconds at a time, with the sockets read in between.
 */
public final class Backlog {
  private static final long SLICE_WORK = 5 * Cost.MILLISECOND;

  /** One write to a socket. */
  private static final long TURN_WORK = 15 * Cost.MICROSECOND;

  private final Scheduler scheduler;
  private final Budget budget;
  private final Set<Member> waiting = new LinkedHashSet<>();
  private boolean isScheduled;
  private long sliceStart;

  /** A connection that has more to do. */
  public interface Member {
    void takeTurn();
  }

  /** The budget is charged with all that connections do by themselves. */
  public Backlog(Scheduler scheduler, Budget budget) {
    this.scheduler = scheduler;
    this.budget = budget;
  }

  /** Whether connections have done enough for now. */
  public boolean isSpent() {
    return budget.work() - sliceStart > SLICE_WORK;
  }

  public void add(Member connection) {
    waiting.add(connection);
    if (!isScheduled) {
      isScheduled = true;
      if (isSpent()) {
        scheduler.after(0, this::run);
      } else {
        scheduler.soon(this::run);
      }
    }
  }

  public void remove(Member connection) {
    waiting.remove(connection);
  }

  private void run() {
    sliceStart = budget.work();
    while (!waiting.isEmpty() && !isSpent()) {
      Member next = waiting.iterator().next();
      waiting.remove(next);
      budget.spend(TURN_WORK);
      next.takeTurn();
    }
    isScheduled = !waiting.isEmpty();
    if (isScheduled) {
      scheduler.after(0, this::run);
    }
  }
}
