package dev.curia.etcd.service;

import com.google.protobuf.ByteString;
import dev.curia.etcd.api.Call;
import dev.curia.etcd.api.EtcdException;
import dev.curia.etcd.api.Handler;
import dev.curia.etcd.auth.Caller;
import dev.curia.etcd.backend.Backend;
import dev.curia.etcd.proto.KeyValue;
import dev.curia.etcd.proto.LeaderRequest;
import dev.curia.etcd.proto.LeaderResponse;
import dev.curia.etcd.store.History;
import dev.curia.etcd.store.Span;
import dev.curia.etcd.watch.Trigger;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One call of Observe, which tells each new leader of an election and each value that it proclaims.
 */
final class Observation implements Handler<LeaderRequest> {
  private final LockService service;
  private final Backend backend;
  private final Call call;
  private @Nullable Trigger trigger;
  private LongConsumer look = _ -> {};
  private long seenRevision;
  private long toldRevision;
  private boolean isClosed;

  Observation(LockService service, Call call) {
    this.service = service;
    this.backend = service.backend();
    this.call = call;
  }

  @Override
  public void request(LeaderRequest request) {
    call.hold(3L * request.getSerializedSize());
    backend.read(
        _ -> service.logins().callerOf(call),
        caller -> {
          if (!isClosed) {
            ByteString prefix = LockService.prefixOf(request.getName());
            look = revision -> look(request.getName(), caller, revision);
            trigger =
                new Trigger(
                    service.dispatcher(),
                    backend.scheduler(),
                    Span.of(prefix, Span.endOfPrefix(prefix)),
                    look);
            look.accept(Long.MAX_VALUE);
          }
        },
        call::fail);
  }

  /** A client that is slow to read is told only of the latest. */
  private void look(ByteString name, Caller caller, long wanted) {
    History history = backend.data().history();
    long revision = Math.max(history.compacted(), Math.min(wanted, history.revision()));
    if (revision <= seenRevision || !call.isWritable()) {
      return;
    }
    seenRevision = revision;
    try {
      KeyValue leader =
          backend
              .loop()
              .peek(state -> service.leaderOf(name, revision, caller, state))
              .orElse(null);
      if (leader != null && leader.getModRevision() != toldRevision) {
        toldRevision = leader.getModRevision();
        call.send(
            LeaderResponse.newBuilder()
                .setHeader(backend.machine().headers().at(revision))
                .setKv(leader)
                .build());
      }
    } catch (EtcdException failure) {
      call.fail(failure);
    }
  }

  @Override
  public void drained() {
    backend.scheduler().soon(() -> look.accept(Long.MAX_VALUE));
  }

  @Override
  public void closed(boolean cancelled) {
    isClosed = true;
    if (trigger != null) {
      trigger.cancel();
    }
  }
}
