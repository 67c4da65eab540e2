package dev.curia.etcd.service;

import dev.curia.etcd.auth.Caller;
import dev.curia.etcd.backend.Backend;
import dev.curia.etcd.machine.Command;
import dev.curia.etcd.machine.Kind;
import dev.curia.etcd.proto.LeaseId;
import dev.curia.etcd.store.Leases;
import dev.curia.replication.machine.StateView;

/**
 * Ends leases whose time is up. Holders could not renew while there was no quorum, so a replica
 * ends a lease only once it has itself served for the lease's whole TTL.
 */
final class LeaseExpiry {
  private static final int AT_ONCE = 1024;
  private static final long RETRY_MICROS = 1_000_000;

  private final Backend backend;
  private final Uptime uptime;
  private int inFlight;

  LeaseExpiry(Backend backend, Uptime uptime) {
    this.backend = backend;
    this.uptime = uptime;
  }

  void tick() {
    long now = backend.loop().peek(StateView::nowMicros);
    if (inFlight == 0 && backend.loop().serving() && backend.data().leases().due(now) != null) {
      // A loss of quorum takes a moment to notice. The read shows that there was one after the
      // deadline.
      inFlight++;
      backend.read(
          _ -> now,
          _ -> {
            endThoseDueAt(now);
            done();
          },
          _ -> inFlight--);
    }
  }

  private void endThoseDueAt(long now) {
    uptime.look();
    Leases leases = backend.data().leases();
    Leases.Lease lease = leases.due(now);
    for (int left = AT_ONCE; left > 0 && lease != null; left--, lease = leases.due(now)) {
      long graceMicros = lease.ttl * 1_000_000 - uptime.upMillis() * 1_000;
      if (lease.deadlineMicros() > now || graceMicros > 0) {
        leases.checkAgainAt(
            lease, lease.deadlineMicros() > now ? lease.deadlineMicros() : now + graceMicros);
      } else {
        leases.checkAgainAt(lease, now + RETRY_MICROS);
        inFlight++;
        backend.submit(
            new Command(Kind.EXPIRE, Caller.OPERATOR, LeaseId.newBuilder().setID(lease.id).build()),
            _ -> done(),
            _ -> inFlight--);
      }
    }
  }

  private void done() {
    if (--inFlight == 0) {
      tick();
    }
  }
}
