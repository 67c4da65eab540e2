package dev.curia.verification.etcd;

import com.google.protobuf.ByteString;
import dev.curia.etcd.api.EtcdException;
import dev.curia.etcd.api.Refusal;
import dev.curia.etcd.proto.CompactionRequest;
import dev.curia.etcd.proto.Compare;
import dev.curia.etcd.proto.KeyValue;
import dev.curia.etcd.proto.RangeRequest;
import dev.curia.etcd.proto.RequestOp;
import dev.curia.etcd.proto.ResponseOp;
import dev.curia.etcd.proto.TxnRequest;
import dev.curia.etcd.proto.TxnResponse;
import dev.curia.etcd.proto.WatchCreateRequest;
import dev.curia.etcd.proto.WatchEvent;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes up requests, notes their replies, and checks them in the end against the store's history.
 * Replies carry revisions, so linearizability needs no search: each must fit the history at its
 * revision, and none may be earlier than one that was seen before it was sent. Any thread may use
 * it.
 */
public final class Promises {

  private static final int KEYS = 4;

  /** That of a store which has no other clients. */
  private static final ByteString ONLY_PREFIX = ByteString.copyFromUtf8("k");

  private final Random random;
  private final ByteString first;
  private final ByteString past;
  private final long firstRevision;
  private final Queue<Operation> operations = new ConcurrentLinkedQueue<>();
  private final Queue<Follower> followers = new ConcurrentLinkedQueue<>();
  private final Map<ByteString, Long> lastWritten = new ConcurrentHashMap<>();
  private final AtomicLong latest = new AtomicLong();
  private final AtomicLong compacted = new AtomicLong();
  private final AtomicLong values = new AtomicLong();

  public Promises(long seed) {
    this(seed, ONLY_PREFIX.toStringUtf8(), 1);
  }

  /** For the keys with this prefix, of which there is none at this revision. */
  public Promises(long seed, String prefix, long revision) {
    random = new Random(seed);
    first = ByteString.copyFromUtf8(prefix);
    byte[] end = first.toByteArray();
    end[end.length - 1]++;
    past = ByteString.copyFrom(end);
    firstRevision = revision;
    saw(revision);
  }

  /** The watch that gives what {@link #check} needs. */
  public WatchCreateRequest wholeHistory() {
    return WatchCreateRequest.newBuilder()
        .setKey(first)
        .setRangeEnd(past)
        .setStartRevision(firstRevision)
        .build();
  }

  /** The latest revision that any client has seen. */
  public long latest() {
    return latest.get();
  }

  void saw(long revision) {
    latest.accumulateAndGet(revision, Math::max);
  }

  long compacted() {
    return compacted.get();
  }

  public CompactionRequest compaction() {
    long revision = Math.max(1, latest() - random.nextInt(6));
    compacted.accumulateAndGet(revision, Math::max);
    return CompactionRequest.newBuilder().setRevision(revision).build();
  }

  public Follower follow() {
    WatchCreateRequest.Builder request =
        WatchCreateRequest.newBuilder().setPrevKv(true).setProgressNotify(true);
    Follower follower =
        new Follower(
            this,
            random.nextBoolean() ? request.setKey(key()) : request.setKey(first).setRangeEnd(past),
            random.nextBoolean() ? 0 : random.nextLong(firstRevision, latest() + 5));
    followers.add(follower);
    return follower;
  }

  private ByteString key() {
    return first.concat(ByteString.copyFromUtf8("" + random.nextInt(KEYS)));
  }

  /**
   * A transaction that reads all keys, deletes one, or writes one or two, perhaps only if one is as
   * it was last seen.
   */
  public Operation begin() {
    ByteString key = key();
    ByteString value = ByteString.copyFromUtf8("" + values.incrementAndGet());
    TxnRequest.Builder txn = TxnRequest.newBuilder();
    switch (random.nextInt(6)) {
      case 0, 1 -> {}
      case 2 -> txn.addSuccessBuilder().getRequestDeleteRangeBuilder().setKey(key);
      default ->
          Stream.of(key, key())
              .distinct()
              .forEach(one ->
                  txn.addSuccessBuilder().getRequestPutBuilder().setKey(one).setValue(value));
    }
    if (random.nextInt(3) == 0) {
      txn.addCompareBuilder()
          .setKey(key)
          .setTarget(Compare.Target.MOD)
          .setModRevision(lastWritten.getOrDefault(key, 0L));
    }
    RequestOp.Builder readAll =
        RequestOp.newBuilder()
            .setRequestRange(RangeRequest.newBuilder().setKey(first).setRangeEnd(past));
    Operation operation = new Operation(txn.addSuccess(readAll).addFailure(readAll).build(), value);
    operations.add(operation);
    return operation;
  }

  /** One request, and what came of it. */
  public final class Operation {
    public final TxnRequest request;
    private final ByteString value;
    private final long floor = latest();
    private volatile @Nullable TxnResponse response;
    private volatile boolean isRefused;

    private Operation(TxnRequest request, ByteString value) {
      this.request = request;
      this.value = value;
    }

    public void succeeded(TxnResponse reply) {
      response = reply;
      saw(reply.getHeader().getRevision());
      found(reply).forEach(kv -> lastWritten.put(kv.getKey(), kv.getModRevision()));
    }

    public void failed(EtcdException failure) {
      isRefused = Refusal.NO_LEADER.is(failure) || Refusal.TOO_MANY_REQUESTS.is(failure);
    }

    private static List<KeyValue> found(TxnResponse reply) {
      return reply.getResponsesList().getLast().getResponseRange().getKvsList();
    }

    private void check(TxnResponse reply, Revisions truth, Set<Long> written) {
      long revision = reply.getHeader().getRevision();
      ResponseOp head = reply.getResponses(0);
      boolean wrote = head.hasResponsePut() || head.getResponseDeleteRange().getDeleted() > 0;
      long before = wrote ? revision - 1 : revision;
      boolean holds =
          request.getCompareList().stream()
              .allMatch(compare ->
                  compare.getModRevision()
                      == truth
                          .at(compare.getKey(), before)
                          .map(KeyValue::getModRevision)
                          .orElse(0L));
      List<String> effects =
          holds
              ? request.getSuccessList().stream()
                  .flatMap(one -> effect(one, truth, before))
                  .toList()
              : List.of();
      List<String> events =
          wrote
              ? truth.of(revision).stream()
                  .map(event -> describe(event.getKv().getKey(), event.getKv().getValue()))
                  .toList()
              : List.of();
      BrokenPromise.unless(
          before >= floor
              && holds == reply.getSucceeded()
              && effects.equals(events)
              && found(reply).equals(truth.allAt(revision))
              && (!wrote || written.add(revision)),
          "Linearizability",
          () ->
              "after revision %d was seen, %s gets %s, where the history has %s"
                  .formatted(floor, request, reply, truth.allAt(revision)));
    }

    private Stream<String> effect(RequestOp operation, Revisions truth, long before) {
      if (operation.hasRequestPut()) {
        return Stream.of(describe(operation.getRequestPut().getKey(), value));
      }
      return truth.at(operation.getRequestDeleteRange().getKey(), before).stream()
          .map(kv -> describe(kv.getKey(), ByteString.EMPTY));
    }

    private static String describe(ByteString key, ByteString value) {
      return key.toStringUtf8() + "=" + value.toStringUtf8();
    }
  }

  public long answered() {
    return operations.stream().filter(operation -> operation.response != null).count();
  }

  public long inDoubt() {
    return operations.stream()
        .filter(operation -> operation.response == null && !operation.isRefused)
        .count();
  }

  /**
   * Throws {@link BrokenPromise} unless all that was seen fits this history, which has no previous
   * values.
   */
  public void check(List<WatchEvent> history) {
    Revisions truth = new Revisions(history, first.equals(ONLY_PREFIX));
    Map<ByteString, Set<Long>> uses =
        history.stream()
            .map(WatchEvent::getKv)
            .collect(
                Collectors.groupingBy(
                    KeyValue::getValue,
                    Collectors.mapping(KeyValue::getModRevision, Collectors.toSet())));
    Set<Long> written = new HashSet<>();
    for (Operation operation : operations) {
      Set<Long> revisions = uses.getOrDefault(operation.value, Set.of());
      BrokenPromise.unless(
          revisions.size() <= (operation.isRefused ? 0 : 1),
          "AtMostOnce",
          () -> operation.request + " ran at " + revisions);
      TxnResponse reply = operation.response;
      if (reply != null) {
        operation.check(reply, truth, written);
      }
    }
    followers.forEach(follower -> follower.check(truth));
  }
}
