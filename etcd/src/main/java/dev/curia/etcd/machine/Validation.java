package dev.curia.etcd.machine;

import com.google.protobuf.ByteString;
import dev.curia.etcd.api.Refusal;
import dev.curia.etcd.proto.DeleteRangeRequest;
import dev.curia.etcd.proto.PutRequest;
import dev.curia.etcd.proto.RangeRequest;
import dev.curia.etcd.proto.RequestOp;
import dev.curia.etcd.proto.TxnRequest;
import dev.curia.etcd.store.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The checks of a request that need no state, which are made before it is ordered. */
public final class Validation {
  /** In one list, less those of the transactions around it, as in etcd. */
  private static final int MAX_OPERATIONS = 128;

  private static final int MAX_NESTED_OPERATIONS = 2048;

  private Validation() {}

  public static void check(RangeRequest request) {
    Refusal.EMPTY_KEY.when(request.getKey().isEmpty());
    Refusal.INVALID_SORT.when(
        request.getSortOrder() == RangeRequest.SortOrder.UNRECOGNIZED
            || request.getSortTarget() == RangeRequest.SortTarget.UNRECOGNIZED);
  }

  public static void check(PutRequest request) {
    Refusal.EMPTY_KEY.when(request.getKey().isEmpty());
    Refusal.VALUE_PROVIDED.when(request.getIgnoreValue() && !request.getValue().isEmpty());
    Refusal.LEASE_PROVIDED.when(request.getIgnoreLease() && request.getLease() != 0);
  }

  public static void check(DeleteRangeRequest request) {
    Refusal.EMPTY_KEY.when(request.getKey().isEmpty());
  }

  public static void check(TxnRequest request) {
    Refusal.TOO_MANY_OPERATIONS.when(checkParts(request, MAX_OPERATIONS) > MAX_NESTED_OPERATIONS);
    new Writes(request.getSuccessList());
    new Writes(request.getFailureList());
  }

  /** Gives the number of comparisons and operations, at any depth. */
  private static int checkParts(TxnRequest request, int most) {
    int longest =
        Math.max(
            request.getCompareCount(),
            Math.max(request.getSuccessCount(), request.getFailureCount()));
    Refusal.TOO_MANY_OPERATIONS.when(longest > most);
    request.getCompareList().forEach(compare -> Refusal.EMPTY_KEY.when(compare.getKey().isEmpty()));
    int count = request.getCompareCount();
    for (RequestOp operation : bothBranches(request)) {
      count++;
      switch (operation.getRequestCase()) {
        case REQUEST_RANGE -> check(operation.getRequestRange());
        case REQUEST_PUT -> check(operation.getRequestPut());
        case REQUEST_DELETE_RANGE -> check(operation.getRequestDeleteRange());
        case REQUEST_TXN -> count += checkParts(operation.getRequestTxn(), most - longest);
        case REQUEST_NOT_SET -> throw Refusal.KEY_NOT_FOUND.exception();
      }
    }
    return count;
  }

  public static List<RequestOp> bothBranches(TxnRequest request) {
    List<RequestOp> all = new ArrayList<>(request.getSuccessList());
    all.addAll(request.getFailureList());
    return all;
  }

  /**
   * What one branch may write. It refuses a key that would be written twice, in just the cases that
   * etcd does: etcd overlooks a deletion with an open end, and one in a later nested transaction.
   */
  private static final class Writes {
    private final Set<ByteString> puts =
        new TreeSet<>(ByteString.unsignedLexicographicalComparator());
    private final List<Span> deletions = new ArrayList<>();

    Writes(List<RequestOp> branch) {
      branch.stream()
          .filter(RequestOp::hasRequestDeleteRange)
          .map(RequestOp::getRequestDeleteRange)
          .map(deletion -> Span.of(deletion.getKey(), deletion.getRangeEnd()))
          .filter(span -> span.end() != null)
          .forEach(deletions::add);
      branch.stream()
          .filter(RequestOp::hasRequestTxn)
          .forEach(nested -> add(nested.getRequestTxn()));
      branch.stream()
          .filter(RequestOp::hasRequestPut)
          .forEach(put -> add(put.getRequestPut().getKey()));
    }

    private void add(TxnRequest nested) {
      Writes either = new Writes(nested.getSuccessList());
      Writes or = new Writes(nested.getFailureList());
      either.puts.addAll(or.puts);
      either.puts.forEach(this::add);
      deletions.addAll(either.deletions);
      deletions.addAll(or.deletions);
    }

    private void add(ByteString key) {
      byte[] bytes = key.toByteArray();
      Refusal.DUPLICATE_KEY.when(
          !puts.add(key) || deletions.stream().anyMatch(span -> span.contains(bytes)));
    }
  }
}
