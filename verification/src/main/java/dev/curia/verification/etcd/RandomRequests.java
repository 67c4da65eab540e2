package dev.curia.verification.etcd;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import dev.curia.etcd.api.Method;
import dev.curia.etcd.api.Methods;
import dev.curia.etcd.proto.CompactionRequest;
import dev.curia.etcd.proto.Compare;
import dev.curia.etcd.proto.DeleteRangeRequest;
import dev.curia.etcd.proto.Empty;
import dev.curia.etcd.proto.GrantPermissionRequest;
import dev.curia.etcd.proto.GrantRoleRequest;
import dev.curia.etcd.proto.LeaseGrantRequest;
import dev.curia.etcd.proto.LeaseId;
import dev.curia.etcd.proto.NameRequest;
import dev.curia.etcd.proto.Permission;
import dev.curia.etcd.proto.PutRequest;
import dev.curia.etcd.proto.RangeRequest;
import dev.curia.etcd.proto.RequestOp;
import dev.curia.etcd.proto.RevokePermissionRequest;
import dev.curia.etcd.proto.RevokeRoleRequest;
import dev.curia.etcd.proto.RoleRequest;
import dev.curia.etcd.proto.TimeToLiveRequest;
import dev.curia.etcd.proto.TxnRequest;
import dev.curia.etcd.proto.UserAddRequest;
import dev.curia.etcd.proto.WatchCreateRequest;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Random requests over a few keys, with every option, and now and then a mistake. */
public final class RandomRequests {
  /** No more, since etcd's sort keeps ties in order only among six. */
  static final List<String> KEYS = List.of("a", "ab", "b", "c", "c\0", "d");

  private static final List<String> ENDS = List.of("", "", "", "a", "b", "c", "c\0", "z", "\0");
  private static final List<String> NAMES = List.of("", "ann", "bob", "root");

  private final Random random;

  /** About the latest, so that requests name revisions that matter. */
  private long revision = 1;

  /** A method and a request for it. */
  public record Request<Q extends Message>(Method<Q, ?> method, Q message) {}

  public RandomRequests(Random random) {
    this.random = random;
  }

  public void sawRevision(long latest) {
    revision = Math.max(revision, latest);
  }

  /** Any but a compaction. */
  public Request<?> next() {
    return switch (random.nextInt(20)) {
      case 0, 1, 2, 3, 4 -> new Request<>(Methods.RANGE, range());
      case 5, 6, 7, 8 -> new Request<>(Methods.PUT, put());
      case 9 -> new Request<>(Methods.DELETE_RANGE, deletion());
      case 10, 11 -> ofLeases();
      case 12, 13 -> ofUsers();
      default -> new Request<>(Methods.TXN, txn(2));
    };
  }

  public Request<CompactionRequest> compaction() {
    return new Request<>(
        Methods.COMPACT,
        CompactionRequest.newBuilder()
            .setRevision(someRevision())
            .setPhysical(random.nextBoolean())
            .build());
  }

  /** One that hears of at least one key, and one kind of event. */
  WatchCreateRequest.Builder watch() {
    WatchCreateRequest.Builder watch =
        WatchCreateRequest.newBuilder()
            .setKey(bytes(pick(KEYS)))
            .setRangeEnd(bytes(pick(List.of("", "z", "\0"))))
            .setPrevKv(random.nextBoolean());
    return chance(3) ? watch.addFiltersValue(random.nextInt(2)) : watch;
  }

  private RangeRequest range() {
    RangeRequest.Builder range =
        RangeRequest.newBuilder()
            .setKey(key())
            .setRangeEnd(end())
            .setKeysOnly(chance(5))
            .setCountOnly(chance(8))
            .setSerializable(chance(5));
    range
        .setLimit(chance(2) ? random.nextInt(-1, 4) : 0)
        .setRevision(chance(3) ? someRevision() : 0);
    if (chance(2)) {
      range.setSortOrderValue(random.nextInt(3)).setSortTargetValue(random.nextInt(5));
    }
    range.setMinModRevision(seldomRevision()).setMaxModRevision(seldomRevision());
    return range
        .setMinCreateRevision(seldomRevision())
        .setMaxCreateRevision(seldomRevision())
        .build();
  }

  private PutRequest put() {
    boolean keepsValue = chance(10);
    boolean keepsLease = chance(10);
    return PutRequest.newBuilder()
        .setKey(key())
        .setPrevKv(chance(2))
        .setIgnoreValue(keepsValue)
        .setIgnoreLease(keepsLease)
        .setValue(keepsValue && !chance(5) ? ByteString.EMPTY : value())
        .setLease(chance(keepsLease ? 10 : 4) ? lease() : 0)
        .build();
  }

  private DeleteRangeRequest deletion() {
    return DeleteRangeRequest.newBuilder()
        .setKey(key())
        .setRangeEnd(chance(2) ? end() : ByteString.EMPTY)
        .setPrevKv(chance(2))
        .build();
  }

  private TxnRequest txn(int depth) {
    TxnRequest.Builder txn = TxnRequest.newBuilder();
    IntStream.range(0, random.nextInt(3)).forEach(_ -> txn.addCompare(compare()));
    IntStream.range(0, random.nextInt(4)).forEach(_ -> txn.addSuccess(operation(depth)));
    IntStream.range(0, random.nextInt(3)).forEach(_ -> txn.addFailure(operation(depth)));
    return txn.build();
  }

  private RequestOp.Builder operation(int depth) {
    RequestOp.Builder operation = RequestOp.newBuilder();
    return switch (random.nextInt(depth > 0 ? 7 : 6)) {
      case 0, 1 -> operation.setRequestRange(range());
      case 2, 3, 4 -> operation.setRequestPut(put());
      case 5 -> operation.setRequestDeleteRange(deletion());
      default -> operation.setRequestTxn(txn(depth - 1));
    };
  }

  private Compare.Builder compare() {
    Compare.Builder compare =
        Compare.newBuilder()
            .setKey(key())
            .setRangeEnd(chance(3) ? end() : ByteString.EMPTY)
            .setResultValue(random.nextInt(4))
            .setTargetValue(random.nextInt(5));
    return switch (chance(20) ? random.nextInt(5) : compare.getTargetValue()) {
      case 0 -> compare.setVersion(random.nextInt(3));
      case 1 -> compare.setCreateRevision(chance(2) ? 0 : someRevision());
      case 2 -> compare.setModRevision(chance(2) ? 0 : someRevision());
      case 3 -> compare.setValue(value());
      default -> compare.setLease(random.nextInt(3));
    };
  }

  private Request<?> ofLeases() {
    return switch (random.nextInt(7)) {
      case 0, 1, 2 ->
          new Request<>(
              Methods.GRANT,
              LeaseGrantRequest.newBuilder()
                  .setID(lease())
                  .setTTL(chance(10) ? Long.MAX_VALUE : 100_000)
                  .build());
      case 3 -> new Request<>(Methods.REVOKE, LeaseId.newBuilder().setID(lease()).build());
      case 4 -> new Request<>(Methods.KEEP_ALIVE, LeaseId.newBuilder().setID(lease()).build());
      case 5 -> new Request<>(Methods.LEASES, Empty.getDefaultInstance());
      default ->
          new Request<>(
              Methods.TIME_TO_LIVE,
              TimeToLiveRequest.newBuilder().setID(lease()).setKeys(!chance(4)).build());
    };
  }

  private Request<?> ofUsers() {
    String name = pick(NAMES);
    String role = pick(List.of("", "app", "ops"));
    // etcd may grant a range twice where two of them start at one key.
    ByteString key = bytes(pick(List.of("a", "b")));
    ByteString end = bytes(key.byteAt(0) == 'a' ? "" : "d");
    return switch (random.nextInt(13)) {
      case 0 ->
          new Request<>(
              Methods.USER_ADD,
              UserAddRequest.newBuilder()
                  .setName(name)
                  .setOptions(UserAddRequest.Options.newBuilder().setNoPassword(true))
                  .build());
      case 1 ->
          new Request<>(
              chance(3) ? Methods.USER_DELETE : Methods.USER_GET,
              NameRequest.newBuilder().setName(name).build());
      case 2, 3 -> new Request<>(Methods.ROLE_ADD, NameRequest.newBuilder().setName(role).build());
      case 4, 5 ->
          new Request<>(
              chance(3) ? Methods.ROLE_DELETE : Methods.ROLE_GET,
              RoleRequest.newBuilder().setRole(role).build());
      case 6, 7 ->
          new Request<>(
              Methods.GRANT_ROLE,
              GrantRoleRequest.newBuilder().setUser(name).setRole(role).build());
      case 8 ->
          new Request<>(
              Methods.REVOKE_ROLE,
              RevokeRoleRequest.newBuilder().setName(name).setRole(role).build());
      case 9, 10 ->
          new Request<>(
              Methods.GRANT_PERMISSION,
              GrantPermissionRequest.newBuilder()
                  .setName(role)
                  .setPerm(
                      Permission.newBuilder()
                          .setKey(key)
                          .setRangeEnd(end)
                          .setPermTypeValue(random.nextInt(3)))
                  .build());
      case 11 ->
          new Request<>(
              Methods.REVOKE_PERMISSION,
              RevokePermissionRequest.newBuilder()
                  .setRole(role)
                  .setKey(key)
                  .setRangeEnd(end)
                  .build());
      default ->
          new Request<>(
              chance(2) ? Methods.USER_LIST : Methods.ROLE_LIST, Empty.getDefaultInstance());
    };
  }

  long someRevision() {
    return Math.max(1, revision + 2 - random.nextInt(chance(2) ? 8 : 60));
  }

  private long seldomRevision() {
    return chance(10) ? someRevision() : 0;
  }

  private long lease() {
    return random.nextInt(1, 4);
  }

  private ByteString key() {
    return bytes(chance(100) ? "" : pick(KEYS));
  }

  private ByteString end() {
    return bytes(pick(ENDS));
  }

  private ByteString value() {
    return bytes(pick(List.of("", "1", "2", "10", "\u00e9")));
  }

  private boolean chance(int oneIn) {
    return random.nextInt(oneIn) == 0;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  static ByteString bytes(String text) {
    return ByteString.copyFromUtf8(text);
  }
}
