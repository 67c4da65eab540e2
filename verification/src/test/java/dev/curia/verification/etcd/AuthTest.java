package dev.curia.verification.etcd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.Message;
import dev.curia.etcd.EtcdServer;
import dev.curia.etcd.api.Method;
import dev.curia.etcd.api.Methods;
import dev.curia.etcd.client.EtcdClient;
import dev.curia.etcd.proto.CompactionRequest;
import dev.curia.etcd.proto.DeleteRangeRequest;
import dev.curia.etcd.proto.Empty;
import dev.curia.etcd.proto.GrantPermissionRequest;
import dev.curia.etcd.proto.GrantRoleRequest;
import dev.curia.etcd.proto.ImportRequest;
import dev.curia.etcd.proto.LeaseId;
import dev.curia.etcd.proto.NameRequest;
import dev.curia.etcd.proto.PasswordRequest;
import dev.curia.etcd.proto.Permission;
import dev.curia.etcd.proto.RangeRequest;
import dev.curia.etcd.proto.RevokeRoleRequest;
import dev.curia.etcd.proto.TimeToLiveRequest;
import dev.curia.etcd.proto.TxnRequest;
import dev.curia.etcd.proto.UserAddRequest;
import dev.curia.etcd.proto.WatchResponse;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class AuthTest extends EtcdFixture {
  private static final Empty NOTHING = Empty.getDefaultInstance();

  @Override
  void configure(EtcdServer.Builder server) {
    server.passwords(List.of("old", "new"));
  }

  private EtcdClient as(String user, String password) throws IOException {
    EtcdClient own = curia.connect();
    own.logIn(user, password);
    return own;
  }

  /** Ann may write from a to c through two roles, and also read d. */
  private EtcdClient ann() throws IOException {
    client.logIn("root", "new");
    for (String user : List.of("root", "ann")) {
      client.ask(
          Methods.USER_ADD,
          UserAddRequest.newBuilder().setName(user).setPassword("of " + user).build());
    }
    client.ask(
        Methods.GRANT_ROLE, GrantRoleRequest.newBuilder().setUser("root").setRole("root").build());
    allow("first", "a", "b", Permission.Type.READWRITE);
    allow("second", "b", "c", Permission.Type.READWRITE);
    allow("third", "d", "", Permission.Type.READ);
    assertThatThrownBy(() -> as("ann", "of ann"))
        .as("while every caller has every right")
        .hasMessageContaining("authentication failed");
    client.ask(Methods.AUTH_ENABLE, NOTHING);
    return as("ann", "of ann");
  }

  private void allow(String role, String key, String end, Permission.Type type) throws IOException {
    client.ask(Methods.ROLE_ADD, NameRequest.newBuilder().setName(role).build());
    client.ask(
        Methods.GRANT_PERMISSION,
        GrantPermissionRequest.newBuilder()
            .setName(role)
            .setPerm(
                Permission.newBuilder()
                    .setKey(bytes(key))
                    .setRangeEnd(bytes(end))
                    .setPermType(type))
            .build());
    client.ask(
        Methods.GRANT_ROLE, GrantRoleRequest.newBuilder().setUser("ann").setRole(role).build());
  }

  @Test
  void aReplicaWithPasswordsServesOnlyMembersAndHealthWithoutOne() throws IOException {
    Set<Method<?, ?>> open =
        Set.of(
            Methods.MEMBER_LIST,
            Methods.HEALTH,
            Methods.HEALTH_WATCH,
            Methods.AUTHENTICATE,
            Methods.WATCH);
    Methods.all().stream()
        .filter(method -> !open.contains(method) && !Methods.UNIMPLEMENTED.containsKey(method))
        .forEach(this::assertNeedsLogin);
    Responses<WatchResponse> watch = new Responses<>();
    client.open(Methods.WATCH, watch).send(create(watchOf("k")));
    assertThat(watch.take().getCancelReason())
        .isEqualTo("rpc error: code = InvalidArgument desc = etcdserver: user name is empty");

    assertThatThrownBy(() -> as("root", "wrong")).hasMessageContaining("authentication failed");
    client.setMetadata("token", "cm9vdA.9999999999999999.forged");
    assertRefused(client, Methods.PUT, putOf("k", "").build(), "invalid auth token");
    assertThat(as("root", "old").ask(Methods.PUT, putOf("k", "").build()).getHeader().getRevision())
        .isEqualTo(2);
  }

  private <Q extends Message> void assertNeedsLogin(Method<Q, ?> method) {
    assertThatThrownBy(() -> client.ask(method, method.request()))
        .as(method.path())
        .hasMessageContaining("user name is empty");
  }

  @Test
  void rolesCoverRangesTogether() throws IOException {
    EtcdClient ann = ann();
    ann.ask(Methods.PUT, putOf("b1", "v").build());
    assertThat(ann.ask(Methods.RANGE, prefix("a").setRangeEnd(bytes("c")).build()).getCount())
        .isOne();
    ann.ask(Methods.RANGE, RangeRequest.newBuilder().setKey(bytes("d")).build());

    String denied = "permission denied";
    assertRefused(ann, Methods.RANGE, prefix("a").setRangeEnd(bytes("c0")).build(), denied);
    assertRefused(ann, Methods.RANGE, prefix("d").build(), denied);
    assertRefused(ann, Methods.PUT, putOf("d", "").build(), denied);
    assertRefused(
        ann,
        Methods.DELETE_RANGE,
        DeleteRangeRequest.newBuilder().setKey(bytes("a")).setRangeEnd(bytes("\0")).build(),
        denied);
    TxnRequest.Builder unused = TxnRequest.newBuilder();
    unused
        .addFailureBuilder()
        .getRequestTxnBuilder()
        .addSuccessBuilder()
        .setRequestPut(putOf("z", ""));
    assertRefused(ann, Methods.TXN, unused.build(), denied);
    assertRefused(
        ann, Methods.COMPACT, CompactionRequest.newBuilder().setRevision(2).build(), denied);
    assertRefused(ann, Methods.USER_LIST, NOTHING, denied);
    assertRefused(ann, Methods.CURIA_BACKUP, NOTHING, denied);
    assertRefused(
        ann,
        Methods.CURIA_IMPORT,
        ImportRequest.newBuilder().setRevision(1).setReplace(true).build(),
        denied);
    assertRefused(ann, Methods.AUTH_DISABLE, NOTHING, denied);

    LeaseId lease = LeaseId.newBuilder().setID(grant(1000)).build();
    client.ask(Methods.PUT, putOf("z", "").setLease(lease.getID()).build());
    assertRefused(ann, Methods.REVOKE, lease, denied);
    assertRefused(ann, Methods.KEEP_ALIVE, lease, denied);
    assertRefused(
        ann,
        Methods.TIME_TO_LIVE,
        TimeToLiveRequest.newBuilder().setID(lease.getID()).setKeys(true).build(),
        denied);
  }

  @Test
  void aWatchEndsWithItsRightAndATokenWithItsPassword() throws IOException {
    EtcdClient ann = ann();
    Responses<WatchResponse> watch = watch(ann, watchOf("a"));
    client.ask(
        Methods.REVOKE_ROLE,
        RevokeRoleRequest.newBuilder().setName("ann").setRole("first").build());
    put("a", "secret");
    assertThat(watch.take().getCancelReason()).endsWith("permission denied");

    client.ask(
        Methods.CHANGE_PASSWORD,
        PasswordRequest.newBuilder().setName("ann").setPassword("another").build());
    assertRefused(ann, Methods.PUT, putOf("b", "").build(), "invalid auth token");
    as("ann", "another").ask(Methods.PUT, putOf("b", "").build());
  }
}
