package dev.curia.replication.requests;

import dev.curia.replication.apply.Applier;
import dev.curia.replication.apply.Session;
import dev.curia.replication.apply.Timer;
import dev.curia.replication.epoch.EpochRun;
import dev.curia.replication.model.Program;
import dev.curia.replication.platform.Context;

/** Has timers fire, and idle sessions expire. */
public final class Deadlines<R> {
  /** After an outage, clients get up to this long to retry before their sessions can expire. */
  private static final long GRACE_MICROS = 60_000_000;

  private final Context context;
  private final Sweeper<Timer, R> timers;
  private final Sweeper<Session, R> sessions;
  private long outageMicros;

  public Deadlines(
      Context context, Program<?, ?, R> program, Applier<?, ?, R> applier, Proposals<R> proposals) {
    this.context = context;
    this.outageMicros = context.nowMicros();
    timers =
        new Sweeper<>(
            context,
            proposals,
            () -> applier.image().timers(),
            (key, timer) -> Request.ofTimer(program, key, timer));
    sessions =
        new Sweeper<>(
            context,
            proposals,
            () -> applier.image().sessions(),
            (key, session) -> Request.expiryOf(key, session.usedMicros()));
  }

  /** Notes that this replica does not serve now. */
  public void noteOutage() {
    outageMicros = context.nowMicros();
  }

  public void endTurn(EpochRun run) {
    timers.sweep(run, 0);
    long timeout = context.settings().sessionTimeoutMicros();
    if (timeout > 0 && context.nowMicros() - outageMicros >= Math.min(timeout, GRACE_MICROS)) {
      sessions.sweep(run, timeout);
    }
  }
}
