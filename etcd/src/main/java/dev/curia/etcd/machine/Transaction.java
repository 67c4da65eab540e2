package dev.curia.etcd.machine;

import dev.curia.etcd.api.Refusal;
import dev.curia.etcd.auth.Caller;
import dev.curia.etcd.proto.DeleteRangeRequest;
import dev.curia.etcd.proto.DeleteRangeResponse;
import dev.curia.etcd.proto.Header;
import dev.curia.etcd.proto.PutRequest;
import dev.curia.etcd.proto.PutResponse;
import dev.curia.etcd.proto.RangeRequest;
import dev.curia.etcd.proto.RangeResponse;
import dev.curia.etcd.proto.RequestOp;
import dev.curia.etcd.proto.ResponseOp;
import dev.curia.etcd.proto.TxnRequest;
import dev.curia.etcd.proto.TxnResponse;
import dev.curia.etcd.store.Change;
import dev.curia.etcd.store.Entry;
import dev.curia.etcd.store.History;
import dev.curia.etcd.store.Meter;
import dev.curia.etcd.store.Span;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.server.Controls;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * One request of the KV service, whose writes share one revision. It is first rehearsed on the
 * state as it is, which finds every reason to refuse it. So it never has to be taken back.
 */
public final class Transaction {
  private final Data data;
  private final History history;
  private final Headers headers;
  private final Meter rehearsal;
  private final Meter meter;
  private final @Nullable Rights rights;
  private final boolean isAnswered;
  private final long next;

  /** How the comparisons came out, for each nested transaction in the order that they run. */
  private final Queue<Boolean> verdicts = new ArrayDeque<>(1);

  private long addedBytes;

  public Transaction(Data data, Headers headers, Caller caller, StateView<Entry> state) {
    data.requireWhole();
    this.data = data;
    this.history = data.history();
    this.headers = headers;
    this.rehearsal = Meter.limited(state);
    this.meter = Meter.unlimited(state);
    this.rights = data.users().admit(caller) ? null : new Rights(data, caller, rehearsal);
    this.isAnswered = Controls.of(state).resultWanted();
    this.next = history.revision() + 1;
  }

  public RangeResponse run(RangeRequest request) {
    if (rights != null) {
      rights.require(request);
    }
    return Selection.of(request, history, rehearsal)
        .toMessage(request, headers.at(history.revision()));
  }

  PutResponse run(PutRequest request) {
    if (rights != null) {
      rights.require(request);
    }
    rehearse(request);
    requireRoom();
    Change old = put(request);
    return isAnswered
        ? response(request, old, headers.at(history.revision()))
        : PutResponse.getDefaultInstance();
  }

  DeleteRangeResponse run(DeleteRangeRequest request) {
    if (rights != null) {
      rights.require(request);
    }
    rehearse(request);
    return delete(request).setHeader(headers.at(history.revision())).build();
  }

  public TxnResponse run(TxnRequest request) {
    if (rights != null) {
      rights.require(request);
    }
    rehearse(request);
    requireRoom();
    return execute(request).setHeader(headers.at(history.revision())).build();
  }

  private void requireRoom() {
    if (addedBytes > 0) {
      data.ledger().requireRoom(addedBytes);
    }
  }

  private void rehearse(TxnRequest request) {
    boolean holds =
        request.getCompareList().stream()
            .allMatch(compare -> Conditions.holds(compare, history, rehearsal));
    verdicts.add(holds);
    for (RequestOp operation : holds ? request.getSuccessList() : request.getFailureList()) {
      switch (operation.getRequestCase()) {
        case REQUEST_RANGE -> Selection.of(operation.getRequestRange(), history, rehearsal);
        case REQUEST_PUT -> rehearse(operation.getRequestPut());
        case REQUEST_DELETE_RANGE -> rehearse(operation.getRequestDeleteRange());
        case REQUEST_TXN -> rehearse(operation.getRequestTxn());
        case REQUEST_NOT_SET -> {}
      }
    }
  }

  private void rehearse(PutRequest request) {
    if (request.getLease() != 0) {
      data.leases().require(request.getLease());
    }
    int valueLength = request.getValue().size();
    if (request.getIgnoreValue() || request.getIgnoreLease() || request.getPrevKv()) {
      Change old = history.latest(request.getKey().toByteArray());
      Refusal.KEY_NOT_FOUND.when(
          old == null && (request.getIgnoreValue() || request.getIgnoreLease()));
      int oldLength = old == null ? 0 : old.value.length;
      valueLength += request.getIgnoreValue() ? oldLength : 0;
      rehearsal.reply(request.getPrevKv() ? oldLength : 0);
    }

    addedBytes += History.bytesForPut(request.getKey().size(), valueLength);
  }

  private void rehearse(DeleteRangeRequest request) {
    if (request.getPrevKv()) {
      Selection.of(
          RangeRequest.newBuilder()
              .setKey(request.getKey())
              .setRangeEnd(request.getRangeEnd())
              .build(),
          history,
          rehearsal);
    }
  }

  private TxnResponse.Builder execute(TxnRequest request) {
    boolean holds = verdicts.remove();
    TxnResponse.Builder response = TxnResponse.newBuilder().setSucceeded(holds);
    for (RequestOp operation : holds ? request.getSuccessList() : request.getFailureList()) {
      response.addResponses(execute(operation));
    }
    return response;
  }

  private ResponseOp.Builder execute(RequestOp operation) {
    ResponseOp.Builder result = ResponseOp.newBuilder();
    return switch (operation.getRequestCase()) {
      case REQUEST_RANGE -> {
        RangeRequest range = operation.getRequestRange();
        yield isAnswered
            ? result.setResponseRange(Selection.of(range, history, meter).toMessage(range, inner()))
            : result;
      }
      case REQUEST_PUT ->
          result.setResponsePut(
              response(operation.getRequestPut(), put(operation.getRequestPut()), inner()));
      case REQUEST_DELETE_RANGE ->
          result.setResponseDeleteRange(
              delete(operation.getRequestDeleteRange()).setHeader(inner()));
      case REQUEST_TXN ->
          result.setResponseTxn(
              execute(operation.getRequestTxn()).setHeader(Header.getDefaultInstance()));
      case REQUEST_NOT_SET -> result;
    };
  }

  private Header inner() {
    return Headers.inner(history.revision());
  }

  private @Nullable Change put(PutRequest request) {
    byte[] key = request.getKey().toByteArray();
    // An earlier operation may have deleted it since the rehearsal.
    Change old = request.getIgnoreValue() || request.getIgnoreLease() ? history.latest(key) : null;
    return history.put(
        next,
        key,
        old != null && request.getIgnoreValue() ? old.value : request.getValue().toByteArray(),
        old != null && request.getIgnoreLease() ? old.lease : request.getLease());
  }

  private static PutResponse response(PutRequest request, @Nullable Change old, Header header) {
    PutResponse.Builder response = PutResponse.newBuilder().setHeader(header);
    return (old != null && request.getPrevKv() ? response.setPrevKv(old.toMessage(true)) : response)
        .build();
  }

  private DeleteRangeResponse.Builder delete(DeleteRangeRequest request) {
    List<Change> doomed = new ArrayList<>();
    history.scan(
        Span.of(request.getKey(), request.getRangeEnd()), history.revision(), meter, doomed::add);
    DeleteRangeResponse.Builder response =
        DeleteRangeResponse.newBuilder().setDeleted(doomed.size());
    for (Change old : doomed) {
      history.delete(next, old.key());
      if (request.getPrevKv() && isAnswered) {
        response.addPrevKvs(old.toMessage(true));
      }
    }
    return response;
  }
}
