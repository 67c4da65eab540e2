package dev.curia.etcd.service;

import dev.curia.etcd.api.Call;
import dev.curia.etcd.api.Methods;
import dev.curia.etcd.auth.Caller;
import dev.curia.etcd.backend.Backend;
import dev.curia.etcd.machine.Command;
import dev.curia.etcd.machine.Kind;
import dev.curia.etcd.machine.Validation;
import dev.curia.etcd.proto.CompactionRequest;
import dev.curia.etcd.proto.RangeRequest;
import dev.curia.etcd.proto.RequestOp;
import dev.curia.etcd.proto.TxnRequest;
import java.util.List;

/** Range, Put, DeleteRange, Txn and Compact. */
record KvService(Backend backend, Compactor compactor) {
  void addTo(Routes routes) {
    routes.unary(Methods.RANGE, this::range);
    routes.unary(
        Methods.PUT,
        (request, caller, call) -> {
          Validation.check(request);
          backend.submit(new Command(Kind.PUT, caller, request), call);
        });
    routes.unary(
        Methods.DELETE_RANGE,
        (request, caller, call) -> {
          Validation.check(request);
          backend.submit(new Command(Kind.DELETE_RANGE, caller, request), call);
        });
    routes.unary(Methods.TXN, this::txn);
    routes.unary(Methods.COMPACT, this::compact);
  }

  private void range(RangeRequest request, Caller caller, Call call) {
    Validation.check(request);
    backend.answer(
        call, request.getSerializable(), state -> backend.begin(caller, state).run(request));
  }

  private void txn(TxnRequest request, Caller caller, Call call) {
    Validation.check(request);
    List<RequestOp> operations = Validation.bothBranches(request);
    if (onlyRead(operations)) {
      // One that only compares has nothing to say that it may be stale.
      boolean mayBeStale =
          !operations.isEmpty()
              && operations.stream().allMatch(one -> one.getRequestRange().getSerializable());
      backend.answer(call, mayBeStale, state -> backend.begin(caller, state).run(request));
    } else {
      backend.submit(new Command(Kind.TXN, caller, request), call);
    }
  }

  private static boolean onlyRead(List<RequestOp> operations) {
    return operations.stream()
        .allMatch(one ->
            one.hasRequestRange()
                || (one.hasRequestTxn() && onlyRead(Validation.bothBranches(one.getRequestTxn()))));
  }

  private void compact(CompactionRequest request, Caller caller, Call call) {
    backend.submit(
        new Command(Kind.COMPACT, caller, request),
        receipt -> {
          if (request.getPhysical()) {
            compactor.sweep(() -> call.reply(receipt), call::fail);
          } else {
            call.reply(receipt);
          }
        },
        call::fail);
  }
}
