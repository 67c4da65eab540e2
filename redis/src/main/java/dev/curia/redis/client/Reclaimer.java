package dev.curia.redis.client;

import dev.curia.redis.data.Census;
import dev.curia.redis.data.Value;
import dev.curia.redis.machine.Footprint;
import dev.curia.redis.machine.Outcome;
import dev.curia.redis.machine.Steps;
import dev.curia.redis.machine.Unit;
import dev.curia.replication.machine.Completion;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.ReplicaLoop;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.machine.Status;
import java.util.List;

/** Proposes the deletion of expired keys that nobody reads. The proposal checks each again. */
final class Reclaimer implements Completion<Outcome> {
  private static final int UNIT_KEYS = 1000;
  private static final int UNIT_BYTES = 1 << 20;
  private static final int WORK_PER_BYTE = 8;

  /** Each replica leaves a key this long to each one before it, so that one proposal does. */
  private static final int TURN_MILLIS = 500;

  private final Census census;
  private final ReplicaLoop<Unit, Value, Outcome> loop;
  private final Footprint footprint;
  private final Clients clients;
  private final Steps steps = new Steps();
  private long delayMillis;
  private boolean inFlight;
  private boolean moreWaiting;

  Reclaimer(Clients clients) {
    this.clients = clients;
    this.census = clients.machine.census();
    this.loop = clients.loop;
    this.footprint = clients.footprint();
  }

  void tick(Status status) {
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
      moreWaiting = expired.size() == UNIT_KEYS || steps.count() < expired.size();
      loop.submit(
          Unit.of(
              footprint,
              steps,
              0,
              steps.size(),
              clients.terms(0, Allowance.MAX_LIGHT_WORK + (long) WORK_PER_BYTE * steps.size())),
          this);
      steps.clear();
      footprint.clear();
    }
  }

  @Override
  public void succeeded(Outcome outcome) {
    inFlight = false;
    if (moreWaiting) {
      propose();
    }
  }

  @Override
  public void failed(RuntimeException failure) {
    inFlight = false;
  }
}
