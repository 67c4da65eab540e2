package dev.curia.etcd.machine;

import com.google.protobuf.ByteString;
import dev.curia.etcd.auth.Caller;
import dev.curia.etcd.proto.DeleteRangeRequest;
import dev.curia.etcd.proto.PutRequest;
import dev.curia.etcd.proto.RangeRequest;
import dev.curia.etcd.proto.RequestOp;
import dev.curia.etcd.proto.TxnRequest;
import dev.curia.etcd.store.Meter;
import dev.curia.etcd.store.Span;

/** Checks that a caller may make a request. Both branches of a transaction count. */
record Rights(Data data, Caller caller, Meter meter) {
  void require(RangeRequest request) {
    requireRead(request.getKey(), request.getRangeEnd());
  }

  void require(PutRequest request) {
    data.users().requireWrite(caller, Span.of(request.getKey()), meter);
    data.users().requireWrite(caller, data.leases().get(request.getLease()), meter);
    if (request.getPrevKv()) {
      requireRead(request.getKey(), ByteString.EMPTY);
    }
  }

  void require(DeleteRangeRequest request) {
    data.users().requireWrite(caller, Span.of(request.getKey(), request.getRangeEnd()), meter);
    if (request.getPrevKv()) {
      requireRead(request.getKey(), request.getRangeEnd());
    }
  }

  void require(TxnRequest request) {
    request
        .getCompareList()
        .forEach(compare -> requireRead(compare.getKey(), compare.getRangeEnd()));
    for (RequestOp operation : Validation.bothBranches(request)) {
      switch (operation.getRequestCase()) {
        case REQUEST_RANGE -> require(operation.getRequestRange());
        case REQUEST_PUT -> require(operation.getRequestPut());
        case REQUEST_DELETE_RANGE -> require(operation.getRequestDeleteRange());
        case REQUEST_TXN -> require(operation.getRequestTxn());
        case REQUEST_NOT_SET -> {}
      }
    }
  }

  private void requireRead(ByteString key, ByteString rangeEnd) {
    data.users().requireRead(caller, Span.of(key, rangeEnd), meter);
  }
}
