package dev.curia.etcd.service;

import dev.curia.etcd.api.Call;
import dev.curia.etcd.api.EtcdException;
import dev.curia.etcd.api.Handler;
import dev.curia.etcd.auth.Caller;
import dev.curia.etcd.backend.Backend;
import dev.curia.etcd.backend.Logins;
import dev.curia.etcd.machine.Command;
import dev.curia.etcd.machine.Kind;
import dev.curia.etcd.proto.LeaseId;
import dev.curia.etcd.proto.LeaseResponse;
import dev.curia.etcd.store.Entry;
import dev.curia.etcd.store.Meter;
import dev.curia.replication.machine.StateView;

/** One call of LeaseKeepAlive. Each renewal is synced on a quorum before it is answered. */
final class KeepAlive implements Handler<LeaseId> {
  private static final int RENEWAL_BYTES = 256;

  private final Backend backend;
  private final Logins logins;
  private final Call call;
  private int inFlight;
  private boolean hasInputEnded;

  KeepAlive(Backend backend, Logins logins, Call call) {
    this.backend = backend;
    this.logins = logins;
    this.call = call;
  }

  @Override
  public void request(LeaseId request) {
    inFlight++;
    call.hold(RENEWAL_BYTES);
    logins.identify(
        call,
        caller -> {
          if (backend.loop().serving() && mayRenew(request, caller)) {
            renew(request, caller);
          } else {
            // This replica may not yet have heard of the caller's rights.
            backend.read(
                state -> requireRights(request, caller, state),
                _ -> renew(request, caller),
                call::fail);
          }
        });
  }

  private boolean mayRenew(LeaseId request, Caller caller) {
    try {
      return backend.loop().peek(state -> requireRights(request, caller, state));
    } catch (EtcdException refused) {
      return false;
    }
  }

  private boolean requireRights(LeaseId request, Caller caller, StateView<Entry> state) {
    backend
        .data()
        .users()
        .requireWrite(caller, backend.data().leases().get(request.getID()), Meter.limited(state));
    return true;
  }

  private void renew(LeaseId request, Caller caller) {
    backend.submit(
        new Command(Kind.RENEW, caller, request),
        response -> {
          inFlight--;
          call.hold(-RENEWAL_BYTES);
          call.send(((LeaseResponse) response).toBuilder().setHeader(backend.header()).build());
          endIfDone();
        },
        call::fail);
  }

  @Override
  public void inputEnded() {
    hasInputEnded = true;
    endIfDone();
  }

  private void endIfDone() {
    if (hasInputEnded && inFlight == 0) {
      call.end();
    }
  }
}
