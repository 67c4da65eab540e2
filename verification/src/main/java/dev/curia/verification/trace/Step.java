package dev.curia.verification.trace;

import dev.curia.replication.caesar.model.Deps;
import dev.curia.replication.caesar.model.Times;
import org.jspecify.annotations.Nullable;

/**
 * One step of a replica. An action ignores the fields that it has no use for.
 *
 * @param deps for a restart, the reserved ids; null for a reply that was never seen to leave
 * @param acceptedBallot of a promise
 * @param pending of a promise
 */
public record Step(
    Action action,
    int replica,
    long id,
    long ballot,
    long time,
    @Nullable Deps deps,
    long acceptedBallot,
    boolean pending) {

  Step(Action action, int replica, long id, long ballot, long time, @Nullable Deps deps) {
    this(action, replica, id, ballot, time, deps, Times.NONE, false);
  }

  /** The point after which nothing that the replica logs reaches its disk. */
  public static Step lastSync(int replica) {
    return new Step(Action.LAST_SYNC, replica, 0, 0, Times.NONE, null);
  }

  /** This step with other deps. */
  public Step withDeps(Deps other) {
    return new Step(action, replica, id, ballot, time, other, acceptedBallot, pending);
  }

  /** This step with another time. */
  public Step withTime(long other) {
    return new Step(action, replica, id, ballot, other, deps, acceptedBallot, pending);
  }
}
