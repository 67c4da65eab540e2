package dev.curia.etcd.service;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import dev.curia.etcd.api.Call;
import dev.curia.etcd.api.Code;
import dev.curia.etcd.api.EtcdException;
import dev.curia.etcd.api.Handler;
import dev.curia.etcd.auth.Caller;
import dev.curia.etcd.backend.Backend;
import dev.curia.etcd.machine.Command;
import dev.curia.etcd.machine.Kind;
import dev.curia.etcd.proto.ClaimRequest;
import dev.curia.etcd.proto.Compare;
import dev.curia.etcd.proto.Header;
import dev.curia.etcd.proto.KeyValue;
import dev.curia.etcd.proto.LeaderKey;
import dev.curia.etcd.proto.LeaseGrantRequest;
import dev.curia.etcd.proto.LeaseResponse;
import dev.curia.etcd.proto.PutRequest;
import dev.curia.etcd.proto.RangeRequest;
import dev.curia.etcd.proto.RequestOp;
import dev.curia.etcd.proto.TxnRequest;
import dev.curia.etcd.proto.TxnResponse;
import dev.curia.etcd.store.Change;
import dev.curia.etcd.store.History;
import dev.curia.etcd.store.Span;
import dev.curia.etcd.watch.Trigger;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * One call that waits for a lock, or to lead. It uses the keys that etcd's clients use for their
 * own locks: each contender puts {@code NAME/LEASE}, and the key that was created first wins.
 */
final class Claim implements Handler<ClaimRequest> {
  private static final long DEFAULT_TTL = 60;

  private final LockService service;
  private final Backend backend;
  private final Call call;
  private final BiFunction<Header, LeaderKey, Message> response;
  private final List<Trigger> triggers = new ArrayList<>(2);
  private @Nullable Place place;
  private boolean isOver;
  private boolean isCancelled;

  /**
   * Where it stands in the queue.
   *
   * @param written the revision of this call's own put
   */
  private record Place(LeaderKey key, long written, Caller caller) {}

  Claim(LockService service, Call call, BiFunction<Header, LeaderKey, Message> response) {
    this.service = service;
    this.backend = service.backend();
    this.call = call;
    this.response = response;
  }

  @Override
  public void request(ClaimRequest request) {
    call.hold(3L * request.getSerializedSize());
    service
        .logins()
        .identify(
            call,
            caller -> {
              if (request.getLease() != 0) {
                enqueue(request, caller);
              } else {
                Command grant =
                    service
                        .leases()
                        .grant(LeaseGrantRequest.newBuilder().setTTL(DEFAULT_TTL).build(), caller);
                backend.submit(
                    grant,
                    lease ->
                        enqueue(
                            request.toBuilder().setLease(((LeaseResponse) lease).getID()).build(),
                            caller),
                    call::fail);
              }
            });
  }

  /**
   * A repeat puts its key again, which keeps its place and stops an earlier call from withdrawing
   * it.
   */
  private void enqueue(ClaimRequest request, Caller caller) {
    ByteString key =
        LockService.prefixOf(request.getName())
            .concat(ByteString.copyFromUtf8(Long.toString(request.getLease(), 16)));
    TxnRequest put =
        TxnRequest.newBuilder()
            .addSuccess(
                RequestOp.newBuilder()
                    .setRequestPut(
                        PutRequest.newBuilder()
                            .setKey(key)
                            .setValue(request.getValue())
                            .setLease(request.getLease())))
            .addSuccess(
                RequestOp.newBuilder()
                    .setRequestRange(RangeRequest.newBuilder().setKey(key).setKeysOnly(true)))
            .build();
    backend.submit(
        new Command(Kind.TXN, caller, put),
        done -> {
          KeyValue own = ((TxnResponse) done).getResponses(1).getResponseRange().getKvs(0);
          place =
              new Place(
                  LeaderKey.newBuilder()
                      .setName(request.getName())
                      .setKey(key)
                      .setRev(own.getCreateRevision())
                      .setLease(request.getLease())
                      .build(),
                  own.getModRevision(),
                  caller);
          look();
        },
        call::fail);
  }

  private void look() {
    Place own = place;
    triggers.forEach(Trigger::cancel);
    triggers.clear();
    if (own == null || (isOver && !isCancelled)) {
      return;
    }
    try {
      act(own);
    } catch (EtcdException failure) {
      withdraw(own);
      call.fail(failure);
    }
  }

  private void act(Place own) {
    History history = backend.data().history();
    // A replica that is being rebuilt has gone back for a moment.
    boolean isCurrent = history.revision() >= own.written();
    Change mine = history.latest(own.key().getKey().toByteArray());
    if (isCurrent && (mine == null || mine.created != own.key().getRev())) {
      throw Code.UNKNOWN.because("mutex: session is expired");
    }
    KeyValue before = isCurrent ? service.lastCreatedBefore(own.key(), own.caller()) : null;
    if (isCancelled) {
      // Whoever held it before this call still does.
      if (before != null || own.written() == own.key().getRev()) {
        withdraw(own);
      }
    } else if (isCurrent && before == null) {
      call.reply(response.apply(backend.header(), own.key()));
    } else {
      await(own.key().getKey());
      if (before != null) {
        await(before.getKey());
      }
    }
  }

  private void await(ByteString key) {
    triggers.add(new Trigger(service.dispatcher(), backend.scheduler(), Span.of(key), _ -> look()));
  }

  /** If this fails, the key goes with its lease. */
  private void withdraw(Place own) {
    Compare.Builder isAsLeft =
        Compare.newBuilder().setTarget(Compare.Target.MOD).setModRevision(own.written());
    backend.submit(
        new Command(
            Kind.TXN,
            own.caller(),
            LockService.onlyIf(
                isAsLeft, own.key().getKey(), LockService.deletionOf(own.key().getKey()))),
        _ -> {},
        _ -> {});
  }

  @Override
  public void closed(boolean cancelled) {
    isOver = true;
    isCancelled = cancelled;
    look();
  }
}
