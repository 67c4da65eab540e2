package dev.curia.etcd.service;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import com.google.protobuf.UnsafeByteOperations;
import dev.curia.etcd.api.Call;
import dev.curia.etcd.api.Methods;
import dev.curia.etcd.auth.Caller;
import dev.curia.etcd.auth.Users;
import dev.curia.etcd.backend.Backend;
import dev.curia.etcd.backend.Logins;
import dev.curia.etcd.machine.Command;
import dev.curia.etcd.machine.Kind;
import dev.curia.etcd.proto.LeaseGrantRequest;
import dev.curia.etcd.proto.LeaseId;
import dev.curia.etcd.proto.LeasesResponse;
import dev.curia.etcd.proto.TimeToLiveRequest;
import dev.curia.etcd.proto.TimeToLiveResponse;
import dev.curia.etcd.store.Entry;
import dev.curia.etcd.store.Leases;
import dev.curia.etcd.store.Ledger;
import dev.curia.etcd.store.Meter;
import dev.curia.etcd.store.Span;
import dev.curia.replication.machine.StateView;
import java.util.random.RandomGenerator;

/** The Lease service. */
record LeaseService(Backend backend, Logins logins, RandomGenerator random) {
  void addTo(Routes routes) {
    routes.unary(
        Methods.GRANT, (request, caller, call) -> backend.submit(grant(request, caller), call));
    routes.unary(
        Methods.REVOKE,
        (request, caller, call) -> backend.submit(new Command(Kind.REVOKE, caller, request), call));
    routes.unary(Methods.TIME_TO_LIVE, this::timeToLive);
    routes.unary(
        Methods.LEASES,
        (_, caller, call) ->
            backend.answer(call, false, state -> list(caller, Meter.limited(state))));
    routes.lasting(Methods.KEEP_ALIVE, call -> new KeepAlive(backend, logins, call));
  }

  /** The id is chosen before the command is ordered, since it names one of its keys. */
  Command grant(LeaseGrantRequest request, Caller caller) {
    return new Command(
        Kind.GRANT,
        caller,
        request.getID() == 0
            ? request.toBuilder().setID(random.nextLong(1, Long.MAX_VALUE)).build()
            : request);
  }

  /** The first read brings the lease's keys up to date, and the second its deadline. */
  private void timeToLive(TimeToLiveRequest request, Caller caller, Call call) {
    backend.read(
        _ -> request,
        _ ->
            backend
                .loop()
                .read(
                    Ledger.keyOfLease(request.getID()),
                    state -> describe(request, caller, state),
                    backend.completion(call::reply, call::fail)),
        call::fail);
  }

  private Message describe(TimeToLiveRequest request, Caller caller, StateView<Entry> state) {
    Users users = backend.data().users();
    users.admit(caller);
    TimeToLiveResponse.Builder response =
        TimeToLiveResponse.newBuilder().setHeader(backend.header()).setID(request.getID());
    Leases.Lease lease = backend.data().leases().get(request.getID());
    if (lease == null) {
      return response.setTTL(-1).build();
    }
    if (request.getKeys()) {
      Meter meter = Meter.limited(state);
      for (byte[] key : lease.keys()) {
        meter.reply(key.length);
        ByteString name = UnsafeByteOperations.unsafeWrap(key);
        users.requireRead(caller, Span.of(name), meter);
        response.addKeys(name);
      }
    }
    long seconds = (lease.deadlineMicros() - state.latestMicros()) / 1_000_000;
    return response.setGrantedTTL(lease.ttl).setTTL(Math.clamp(seconds, 0, lease.ttl)).build();
  }

  private Message list(Caller caller, Meter meter) {
    backend.data().users().admit(caller);
    LeasesResponse.Builder response = LeasesResponse.newBuilder().setHeader(backend.header());
    for (long id : backend.data().leases().ids()) {
      meter.reply(0);
      response.addLeases(LeaseId.newBuilder().setID(id));
    }
    return response.build();
  }
}
