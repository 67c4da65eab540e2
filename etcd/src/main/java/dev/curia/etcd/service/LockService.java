package dev.curia.etcd.service;

import com.google.protobuf.ByteString;
import dev.curia.etcd.api.Call;
import dev.curia.etcd.api.Code;
import dev.curia.etcd.api.Methods;
import dev.curia.etcd.auth.Caller;
import dev.curia.etcd.backend.Backend;
import dev.curia.etcd.backend.Logins;
import dev.curia.etcd.machine.Command;
import dev.curia.etcd.machine.Kind;
import dev.curia.etcd.machine.Validation;
import dev.curia.etcd.proto.CampaignResponse;
import dev.curia.etcd.proto.Compare;
import dev.curia.etcd.proto.DeleteRangeRequest;
import dev.curia.etcd.proto.KeyValue;
import dev.curia.etcd.proto.LeaderKey;
import dev.curia.etcd.proto.LeaderResponse;
import dev.curia.etcd.proto.LockResponse;
import dev.curia.etcd.proto.ProclaimRequest;
import dev.curia.etcd.proto.PutRequest;
import dev.curia.etcd.proto.RangeRequest;
import dev.curia.etcd.proto.RangeResponse;
import dev.curia.etcd.proto.Receipt;
import dev.curia.etcd.proto.RequestOp;
import dev.curia.etcd.proto.TxnRequest;
import dev.curia.etcd.proto.TxnResponse;
import dev.curia.etcd.store.Entry;
import dev.curia.etcd.store.Span;
import dev.curia.etcd.watch.Dispatcher;
import dev.curia.replication.machine.StateView;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The Lock and Election services. */
record LockService(Backend backend, Logins logins, LeaseService leases, Dispatcher dispatcher) {
  void addTo(Routes routes) {
    routes.lasting(
        Methods.LOCK,
        call ->
            new Claim(
                this,
                call,
                (header, key) ->
                    LockResponse.newBuilder().setHeader(header).setKey(key.getKey()).build()));
    routes.lasting(
        Methods.CAMPAIGN,
        call ->
            new Claim(
                this,
                call,
                (header, key) ->
                    CampaignResponse.newBuilder().setHeader(header).setLeader(key).build()));
    routes.lasting(Methods.OBSERVE, call -> new Observation(this, call));
    routes.unary(
        Methods.UNLOCK,
        (request, caller, call) ->
            write(
                TxnRequest.newBuilder().addSuccess(deletionOf(request.getKey())).build(),
                false,
                caller,
                call));
    routes.unary(
        Methods.RESIGN,
        (request, caller, call) ->
            write(
                asLeader(request, deletionOf(request.getLeader().getKey())), false, caller, call));
    routes.unary(Methods.PROCLAIM, this::proclaim);
    routes.unary(
        Methods.LEADER,
        (request, caller, call) ->
            backend.answer(
                call,
                false,
                state ->
                    LeaderResponse.newBuilder()
                        .setHeader(backend.header())
                        .setKv(
                            leaderOf(request.getName(), 0, caller, state)
                                .orElseThrow(() -> Code.UNKNOWN.because("election: no leader")))
                        .build()));
  }

  private void proclaim(ProclaimRequest request, Caller caller, Call call) {
    PutRequest.Builder put =
        PutRequest.newBuilder()
            .setKey(request.getLeader().getKey())
            .setValue(request.getValue())
            .setLease(request.getLeader().getLease());
    write(asLeader(request, RequestOp.newBuilder().setRequestPut(put)), true, caller, call);
  }

  private static TxnRequest asLeader(ProclaimRequest request, RequestOp.Builder operation) {
    if (!request.hasLeader()) {
      throw Code.UNKNOWN.because("\"leader\" field must be provided");
    }
    return onlyIf(
        Compare.newBuilder()
            .setTarget(Compare.Target.CREATE)
            .setCreateRevision(request.getLeader().getRev()),
        request.getLeader().getKey(),
        operation);
  }

  private void write(TxnRequest request, boolean mustSucceed, Caller caller, Call call) {
    Validation.check(request);
    backend.submit(
        new Command(Kind.TXN, caller, request),
        done -> {
          if (mustSucceed && !((TxnResponse) done).getSucceeded()) {
            throw Code.UNKNOWN.because("election: not leader");
          }
          call.reply(Receipt.newBuilder().setHeader(((TxnResponse) done).getHeader()).build());
        },
        call::fail);
  }

  static TxnRequest onlyIf(Compare.Builder condition, ByteString key, RequestOp.Builder operation) {
    return TxnRequest.newBuilder().addCompare(condition.setKey(key)).addSuccess(operation).build();
  }

  static RequestOp.Builder deletionOf(ByteString key) {
    return RequestOp.newBuilder()
        .setRequestDeleteRange(DeleteRangeRequest.newBuilder().setKey(key));
  }

  static ByteString prefixOf(ByteString name) {
    return name.concat(ByteString.copyFromUtf8("/"));
  }

  Optional<KeyValue> leaderOf(
      ByteString name, long revision, Caller caller, StateView<Entry> state) {
    return backend
        .begin(caller, state)
        .run(byCreation(name, RangeRequest.SortOrder.ASCEND).setRevision(revision).build())
        .getKvsList()
        .stream()
        .findFirst();
  }

  /** The contender just before this one in the queue, if any. */
  @Nullable KeyValue lastCreatedBefore(LeaderKey own, Caller caller) {
    RangeRequest request =
        byCreation(own.getName(), RangeRequest.SortOrder.DESCEND)
            .setMaxCreateRevision(own.getRev() - 1)
            .setKeysOnly(true)
            .build();
    RangeResponse found = backend.loop().peek(state -> backend.begin(caller, state).run(request));
    return found.getKvsCount() == 0 ? null : found.getKvs(0);
  }

  private static RangeRequest.Builder byCreation(ByteString name, RangeRequest.SortOrder order) {
    ByteString prefix = prefixOf(name);
    return RangeRequest.newBuilder()
        .setKey(prefix)
        .setRangeEnd(Span.endOfPrefix(prefix))
        .setSortTarget(RangeRequest.SortTarget.CREATE)
        .setSortOrder(order)
        .setLimit(1);
  }
}
