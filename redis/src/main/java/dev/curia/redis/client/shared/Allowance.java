package dev.curia.redis.client.shared;

import dev.curia.redis.budget.Cost;
import dev.curia.redis.machine.Outcome;
import dev.curia.redis.machine.Steps;
import dev.curia.redis.machine.Terms;
import dev.curia.redis.machine.UnitKeys;

/**
 * Decides how much of a connection's steps go into its next unit, and on what terms, from how the
 * last one ended.
 *
 * <p>A unit is at most twice as long as what the last one got through, and a step that falls short
 * asks for many times more. So the bytes that are logged stay in proportion to those that were
 * sent.
 */
public final class Allowance {
  /** A step that needs more is heavy. */
  static final long MAX_LIGHT_WORK = 8 * Cost.MILLISECOND;

  private static final long BASE_WORK = 15 * Cost.MICROSECOND;
  private static final int WORK_PER_ARGUMENT = 400;
  private static final int WORK_PER_BYTE = 1;
  private static final int ESCALATION = 16;

  private int windowBytes = Integer.MAX_VALUE;

  /** What the last units needed beyond the usual for their size. */
  private long extraWork;

  private long lastBaseWork;
  private boolean isHeavy;
  private boolean isolatesReads;
  private boolean expires;
  private boolean needsAllKeys;

  /**
   * The next unit.
   *
   * @param work what it asks for
   * @param flags those of {@link Terms}
   */
  public record Plan(int from, int to, long work, int flags) {
    public boolean has(int flag) {
      return (flags & flag) != 0;
    }
  }

  public Plan plan(Steps steps, int from, UnitKeys footprint, long maxWork) {
    boolean isWhole =
        from == 0 && windowBytes >= steps.size() && !isHeavy && !isolatesReads && !expires;
    Steps.Extent extent =
        isWhole
            ? steps.whole()
            : steps.from(from, isHeavy || expires ? 0 : windowBytes, isolatesReads);
    int bytes = extent.end() - from;
    lastBaseWork =
        BASE_WORK + (long) WORK_PER_ARGUMENT * extent.arguments() + (long) WORK_PER_BYTE * bytes;
    boolean heavy = isHeavy || (extent.steps() == 1 && lastBaseWork > MAX_LIGHT_WORK);
    // The keys are those of all the steps, and must not outweigh the few that are sent.
    boolean saysAll = needsAllKeys || (!isWhole && footprint.bytes() > 4 * bytes + 256);
    int flags =
        (saysAll ? Terms.ALL_KEYS : 0)
            | (heavy ? Terms.HEAVY : 0)
            | (expires ? Terms.EXPIRES : extent.readsOnly() ? Terms.READS_ONLY : 0);
    long work = heavy ? maxWork : Math.min(MAX_LIGHT_WORK, lastBaseWork + extraWork);
    return new Plan(from, extent.end(), work, flags);
  }

  public void learn(Plan plan, Outcome outcome) {
    boolean hasMoved = outcome.consumedBytes() > 0;
    Outcome.Stop stop = outcome.stop();
    if (stop == Outcome.Stop.TURN) {
      return;
    }
    windowBytes = (int) Math.min(Integer.MAX_VALUE, 2L * outcome.consumedBytes());
    isolatesReads = stop == Outcome.Stop.READ || (isolatesReads && !hasMoved);
    expires = stop == Outcome.Stop.EXPIRY || (expires && !hasMoved);
    needsAllKeys |= stop == Outcome.Stop.ROOM || stop == Outcome.Stop.KEYS;
    if (stop == Outcome.Stop.WORK && !hasMoved) {
      isHeavy = plan.work() >= MAX_LIGHT_WORK;
      extraWork = ESCALATION * Math.max(outcome.work(), 100 * Cost.MICROSECOND);
    } else {
      isHeavy = plan.has(Terms.HEAVY) && !hasMoved && outcome.block() == null;
      extraWork = Math.max(extraWork - extraWork / 8 - 1, 2 * outcome.work() - lastBaseWork);
    }
    extraWork = Math.max(0, Math.min(extraWork, MAX_LIGHT_WORK));
  }

  /** All the steps have replied. */
  public void finish() {
    windowBytes = Integer.MAX_VALUE;
    isHeavy = false;
    isolatesReads = false;
    expires = false;
    needsAllKeys = false;
  }
}
