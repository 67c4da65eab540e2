package dev.curia.etcd.machine;

import dev.curia.etcd.api.Refusal;
import dev.curia.etcd.auth.Caller;
import dev.curia.etcd.proto.LeaseGrantRequest;
import dev.curia.etcd.proto.LeaseId;
import dev.curia.etcd.proto.LeaseResponse;
import dev.curia.etcd.store.Entry;
import dev.curia.etcd.store.Leases;
import dev.curia.etcd.store.Meter;
import dev.curia.replication.machine.State;
import java.util.List;

/** The commands that start, prolong and end leases. */
record LeaseCommands(Data data, State<Entry> state) {
  LeaseResponse.Builder grant(LeaseGrantRequest request, Caller caller) {
    data.requireWhole();
    data.users().admit(caller);
    Refusal.TTL_TOO_LARGE.when(request.getTTL() > Leases.MAX_TTL);
    Refusal.LEASE_EXISTS.when(data.leases().get(request.getID()) != null);
    data.ledger().requireRoom(Leases.heapBytes());
    Leases.Lease lease =
        data.leases().grant(request.getID(), request.getTTL(), state.latestMicros());
    return LeaseResponse.newBuilder().setID(lease.id).setTTL(lease.ttl);
  }

  /**
   * A renewal is not ordered with writes, so it may depend on nothing but its lease. The replica
   * that takes it checks the caller's rights, and adds the header.
   */
  LeaseResponse renew(LeaseId request) {
    Leases.Lease lease = data.leases().get(request.getID());
    if (lease != null) {
      data.leases().renew(lease, state.latestMicros());
    }
    return LeaseResponse.newBuilder()
        .setID(request.getID())
        .setTTL(lease == null ? 0 : lease.ttl)
        .build();
  }

  void revoke(LeaseId request, Caller caller) {
    data.requireWhole();
    data.users().requireWrite(caller, data.leases().get(request.getID()), Meter.limited(state));
    end(data.leases().require(request.getID()));
  }

  void expire(LeaseId request) {
    data.requireWhole();
    Leases.Lease lease = data.leases().get(request.getID());
    if (lease != null && lease.deadlineMicros() <= state.nowMicros()) {
      end(lease);
    }
  }

  private void end(Leases.Lease lease) {
    long next = data.history().revision() + 1;
    List.copyOf(lease.keys()).forEach(key -> data.history().delete(next, key));
    data.leases().remove(lease);
  }
}
