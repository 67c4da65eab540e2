package dev.curia.redis.client.shared;

import dev.curia.redis.budget.Cost;
import dev.curia.redis.data.KeyspaceStats;
import dev.curia.redis.data.Value;
import dev.curia.redis.machine.Outcome;
import dev.curia.redis.machine.Steps;
import dev.curia.redis.machine.Unit;
import dev.curia.redis.machine.UnitKeys;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.machine.Status;
import dev.curia.replication.server.Completion;
import dev.curia.replication.server.ReplicaLoop;
import java.util.List;

/** Proposes the deletion of expired keys that nobody reads. The proposal checks each again. */
public final class Reclaimer implements Completion<Outcome> {
  private static final int UNIT_KEYS = 1000;
  private static final int UNIT_BYTES = 1 << 20;
  private static final long BUSY_WORK = 200 * Cost.MICROSECOND;

  /** Each replica leaves a key this long to each one before it, so that one proposal does. */
  private static final int TURN_MILLIS = 500;

  private final KeyspaceStats census;
  private final ReplicaLoop<Unit, Value, Outcome> loop;
  private final UnitKeys footprint;
  private final ClusterView cluster;
  private final Steps steps = new Steps();
  private long delayMillis;
  private boolean inFlight;

  public Reclaimer(ClusterView cluster) {
    this.cluster = cluster;
    this.census = cluster.machine.census();
    this.loop = cluster.loop;
    this.footprint = cluster.footprint();
  }

  public void tick(Status status) {
    long before =
        status.members().stream()
            .takeWhile(member -> !member.name().equals(status.name()))
            .filter(member -> member.reachable() && member.voting())
            .count();
    delayMillis = before * TURN_MILLIS;
    propose();
  }

  private void propose() {
    if (inFlight || census.expiringKeys() == 0) {
      return;
    }
    long nowMillis = loop.peek(StateView::nowMicros) / 1000;
    List<Key> expired = census.expiredBefore(nowMillis - delayMillis, UNIT_KEYS);
    for (int i = 0; i < expired.size() && steps.size() < UNIT_BYTES; i++) {
      if (i > 0 && expired.get(i).length() > UNIT_BYTES) {
        break;
      }
      steps.reclaim(expired.get(i));
      footprint.key(expired.get(i));
    }
    if (!expired.isEmpty()) {
      inFlight = true;

      loop.submit(cluster.ownUnit(footprint, steps, 0), this);
      steps.clear();
      footprint.clear();
    }
  }

  @Override
  public void succeeded(Outcome outcome) {
    inFlight = false;
    // A large hash loses only some of its fields each time, so any unit that did much is followed
    // by another.
    if (outcome.work() > BUSY_WORK && outcome.consumedBytes() > 0) {
      propose();
    }
  }

  @Override
  public void failed(RuntimeException failure) {
    inFlight = false;
  }
}
