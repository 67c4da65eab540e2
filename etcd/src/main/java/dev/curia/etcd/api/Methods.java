package dev.curia.etcd.api;

import com.google.protobuf.Message;
import dev.curia.etcd.proto.AlarmRequest;
import dev.curia.etcd.proto.AlarmResponse;
import dev.curia.etcd.proto.AuthStatusResponse;
import dev.curia.etcd.proto.BackupPiece;
import dev.curia.etcd.proto.CampaignResponse;
import dev.curia.etcd.proto.ClaimRequest;
import dev.curia.etcd.proto.CompactionRequest;
import dev.curia.etcd.proto.DeleteRangeRequest;
import dev.curia.etcd.proto.DeleteRangeResponse;
import dev.curia.etcd.proto.Empty;
import dev.curia.etcd.proto.GrantPermissionRequest;
import dev.curia.etcd.proto.GrantRoleRequest;
import dev.curia.etcd.proto.HealthResponse;
import dev.curia.etcd.proto.ImportRequest;
import dev.curia.etcd.proto.LeaderRequest;
import dev.curia.etcd.proto.LeaderResponse;
import dev.curia.etcd.proto.LeaseGrantRequest;
import dev.curia.etcd.proto.LeaseId;
import dev.curia.etcd.proto.LeaseResponse;
import dev.curia.etcd.proto.LeasesResponse;
import dev.curia.etcd.proto.LockResponse;
import dev.curia.etcd.proto.MemberListResponse;
import dev.curia.etcd.proto.MemberRequest;
import dev.curia.etcd.proto.NameRequest;
import dev.curia.etcd.proto.PasswordRequest;
import dev.curia.etcd.proto.PermissionsResponse;
import dev.curia.etcd.proto.ProclaimRequest;
import dev.curia.etcd.proto.PutRequest;
import dev.curia.etcd.proto.PutResponse;
import dev.curia.etcd.proto.RangeRequest;
import dev.curia.etcd.proto.RangeResponse;
import dev.curia.etcd.proto.Receipt;
import dev.curia.etcd.proto.RevokePermissionRequest;
import dev.curia.etcd.proto.RevokeRoleRequest;
import dev.curia.etcd.proto.RoleRequest;
import dev.curia.etcd.proto.RolesResponse;
import dev.curia.etcd.proto.StatusResponse;
import dev.curia.etcd.proto.TextResponse;
import dev.curia.etcd.proto.TimeToLiveRequest;
import dev.curia.etcd.proto.TimeToLiveResponse;
import dev.curia.etcd.proto.TokenResponse;
import dev.curia.etcd.proto.TxnRequest;
import dev.curia.etcd.proto.TxnResponse;
import dev.curia.etcd.proto.UnlockRequest;
import dev.curia.etcd.proto.UserAddRequest;
import dev.curia.etcd.proto.UsersResponse;
import dev.curia.etcd.proto.WatchRequest;
import dev.curia.etcd.proto.WatchResponse;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Every method that is served. Those of {@code curia.Admin} are for the {@code curia} command. */
public final class Methods {
  /** The release of etcd whose API this is. Kubernetes chooses the features that it uses by it. */
  public static final String VERSION = "3.6.0";

  private static final List<Method<?, ?>> ALL = new ArrayList<>();

  public static final Method<RangeRequest, RangeResponse> RANGE =
      add(
          "etcdserverpb.KV/Range",
          "kv/range",
          RangeRequest.getDefaultInstance(),
          RangeResponse.getDefaultInstance());
  public static final Method<PutRequest, PutResponse> PUT =
      add(
          "etcdserverpb.KV/Put",
          "kv/put",
          PutRequest.getDefaultInstance(),
          PutResponse.getDefaultInstance());
  public static final Method<DeleteRangeRequest, DeleteRangeResponse> DELETE_RANGE =
      add(
          "etcdserverpb.KV/DeleteRange",
          "kv/deleterange",
          DeleteRangeRequest.getDefaultInstance(),
          DeleteRangeResponse.getDefaultInstance());
  public static final Method<TxnRequest, TxnResponse> TXN =
      add(
          "etcdserverpb.KV/Txn",
          "kv/txn",
          TxnRequest.getDefaultInstance(),
          TxnResponse.getDefaultInstance());
  public static final Method<CompactionRequest, Receipt> COMPACT =
      add(
          "etcdserverpb.KV/Compact",
          "kv/compaction",
          CompactionRequest.getDefaultInstance(),
          Receipt.getDefaultInstance());
  public static final Method<WatchRequest, WatchResponse> WATCH =
      add(
          "etcdserverpb.Watch/Watch",
          "watch",
          WatchRequest.getDefaultInstance(),
          WatchResponse.getDefaultInstance(),
          Method.Shape.MANY_BOTH_WAYS);

  public static final Method<LeaseGrantRequest, LeaseResponse> GRANT =
      add(
          "etcdserverpb.Lease/LeaseGrant",
          "lease/grant",
          LeaseGrantRequest.getDefaultInstance(),
          LeaseResponse.getDefaultInstance());
  public static final Method<LeaseId, Receipt> REVOKE =
      add(
          "etcdserverpb.Lease/LeaseRevoke",
          "lease/revoke",
          LeaseId.getDefaultInstance(),
          Receipt.getDefaultInstance());
  public static final Method<LeaseId, LeaseResponse> KEEP_ALIVE =
      add(
          "etcdserverpb.Lease/LeaseKeepAlive",
          "lease/keepalive",
          LeaseId.getDefaultInstance(),
          LeaseResponse.getDefaultInstance(),
          Method.Shape.MANY_BOTH_WAYS);
  public static final Method<TimeToLiveRequest, TimeToLiveResponse> TIME_TO_LIVE =
      add(
          "etcdserverpb.Lease/LeaseTimeToLive",
          "lease/timetolive",
          TimeToLiveRequest.getDefaultInstance(),
          TimeToLiveResponse.getDefaultInstance());
  public static final Method<Empty, LeasesResponse> LEASES =
      add(
          "etcdserverpb.Lease/LeaseLeases",
          "lease/leases",
          Empty.getDefaultInstance(),
          LeasesResponse.getDefaultInstance());

  public static final Method<ClaimRequest, LockResponse> LOCK =
      add(
          "v3lockpb.Lock/Lock",
          "lock/lock",
          ClaimRequest.getDefaultInstance(),
          LockResponse.getDefaultInstance());
  public static final Method<UnlockRequest, Receipt> UNLOCK =
      add(
          "v3lockpb.Lock/Unlock",
          "lock/unlock",
          UnlockRequest.getDefaultInstance(),
          Receipt.getDefaultInstance());
  public static final Method<ClaimRequest, CampaignResponse> CAMPAIGN =
      add(
          "v3electionpb.Election/Campaign",
          "election/campaign",
          ClaimRequest.getDefaultInstance(),
          CampaignResponse.getDefaultInstance());
  public static final Method<ProclaimRequest, Receipt> PROCLAIM =
      add(
          "v3electionpb.Election/Proclaim",
          "election/proclaim",
          ProclaimRequest.getDefaultInstance(),
          Receipt.getDefaultInstance());
  public static final Method<ProclaimRequest, Receipt> RESIGN =
      add(
          "v3electionpb.Election/Resign",
          "election/resign",
          ProclaimRequest.getDefaultInstance(),
          Receipt.getDefaultInstance());
  public static final Method<LeaderRequest, LeaderResponse> LEADER =
      add(
          "v3electionpb.Election/Leader",
          "election/leader",
          LeaderRequest.getDefaultInstance(),
          LeaderResponse.getDefaultInstance());
  public static final Method<LeaderRequest, LeaderResponse> OBSERVE =
      add(
          "v3electionpb.Election/Observe",
          "election/observe",
          LeaderRequest.getDefaultInstance(),
          LeaderResponse.getDefaultInstance(),
          Method.Shape.MANY_RESPONSES);

  public static final Method<Empty, Receipt> AUTH_ENABLE =
      add(
          "etcdserverpb.Auth/AuthEnable",
          "auth/enable",
          Empty.getDefaultInstance(),
          Receipt.getDefaultInstance());
  public static final Method<Empty, Receipt> AUTH_DISABLE =
      add(
          "etcdserverpb.Auth/AuthDisable",
          "auth/disable",
          Empty.getDefaultInstance(),
          Receipt.getDefaultInstance());
  public static final Method<Empty, AuthStatusResponse> AUTH_STATUS =
      add(
          "etcdserverpb.Auth/AuthStatus",
          "auth/status",
          Empty.getDefaultInstance(),
          AuthStatusResponse.getDefaultInstance());
  public static final Method<PasswordRequest, TokenResponse> AUTHENTICATE =
      add(
          "etcdserverpb.Auth/Authenticate",
          "auth/authenticate",
          PasswordRequest.getDefaultInstance(),
          TokenResponse.getDefaultInstance());
  public static final Method<UserAddRequest, Receipt> USER_ADD =
      add(
          "etcdserverpb.Auth/UserAdd",
          "auth/user/add",
          UserAddRequest.getDefaultInstance(),
          Receipt.getDefaultInstance());
  public static final Method<NameRequest, RolesResponse> USER_GET =
      add(
          "etcdserverpb.Auth/UserGet",
          "auth/user/get",
          NameRequest.getDefaultInstance(),
          RolesResponse.getDefaultInstance());
  public static final Method<Empty, UsersResponse> USER_LIST =
      add(
          "etcdserverpb.Auth/UserList",
          "auth/user/list",
          Empty.getDefaultInstance(),
          UsersResponse.getDefaultInstance());
  public static final Method<NameRequest, Receipt> USER_DELETE =
      add(
          "etcdserverpb.Auth/UserDelete",
          "auth/user/delete",
          NameRequest.getDefaultInstance(),
          Receipt.getDefaultInstance());
  public static final Method<PasswordRequest, Receipt> CHANGE_PASSWORD =
      add(
          "etcdserverpb.Auth/UserChangePassword",
          "auth/user/changepw",
          PasswordRequest.getDefaultInstance(),
          Receipt.getDefaultInstance());
  public static final Method<GrantRoleRequest, Receipt> GRANT_ROLE =
      add(
          "etcdserverpb.Auth/UserGrantRole",
          "auth/user/grant",
          GrantRoleRequest.getDefaultInstance(),
          Receipt.getDefaultInstance());
  public static final Method<RevokeRoleRequest, Receipt> REVOKE_ROLE =
      add(
          "etcdserverpb.Auth/UserRevokeRole",
          "auth/user/revoke",
          RevokeRoleRequest.getDefaultInstance(),
          Receipt.getDefaultInstance());
  public static final Method<NameRequest, Receipt> ROLE_ADD =
      add(
          "etcdserverpb.Auth/RoleAdd",
          "auth/role/add",
          NameRequest.getDefaultInstance(),
          Receipt.getDefaultInstance());
  public static final Method<RoleRequest, PermissionsResponse> ROLE_GET =
      add(
          "etcdserverpb.Auth/RoleGet",
          "auth/role/get",
          RoleRequest.getDefaultInstance(),
          PermissionsResponse.getDefaultInstance());
  public static final Method<Empty, RolesResponse> ROLE_LIST =
      add(
          "etcdserverpb.Auth/RoleList",
          "auth/role/list",
          Empty.getDefaultInstance(),
          RolesResponse.getDefaultInstance());
  public static final Method<RoleRequest, Receipt> ROLE_DELETE =
      add(
          "etcdserverpb.Auth/RoleDelete",
          "auth/role/delete",
          RoleRequest.getDefaultInstance(),
          Receipt.getDefaultInstance());
  public static final Method<GrantPermissionRequest, Receipt> GRANT_PERMISSION =
      add(
          "etcdserverpb.Auth/RoleGrantPermission",
          "auth/role/grant",
          GrantPermissionRequest.getDefaultInstance(),
          Receipt.getDefaultInstance());
  public static final Method<RevokePermissionRequest, Receipt> REVOKE_PERMISSION =
      add(
          "etcdserverpb.Auth/RoleRevokePermission",
          "auth/role/revoke",
          RevokePermissionRequest.getDefaultInstance(),
          Receipt.getDefaultInstance());

  public static final Method<Empty, MemberListResponse> MEMBER_LIST =
      add(
          "etcdserverpb.Cluster/MemberList",
          "cluster/member/list",
          Empty.getDefaultInstance(),
          MemberListResponse.getDefaultInstance());
  public static final Method<Empty, StatusResponse> STATUS =
      add(
          "etcdserverpb.Maintenance/Status",
          "maintenance/status",
          Empty.getDefaultInstance(),
          StatusResponse.getDefaultInstance());
  public static final Method<AlarmRequest, AlarmResponse> ALARM =
      add(
          "etcdserverpb.Maintenance/Alarm",
          "maintenance/alarm",
          AlarmRequest.getDefaultInstance(),
          AlarmResponse.getDefaultInstance());
  public static final Method<Empty, Receipt> DEFRAGMENT =
      add(
          "etcdserverpb.Maintenance/Defragment",
          "maintenance/defragment",
          Empty.getDefaultInstance(),
          Receipt.getDefaultInstance());
  public static final Method<Empty, HealthResponse> HEALTH =
      add(
          "grpc.health.v1.Health/Check",
          "",
          Empty.getDefaultInstance(),
          HealthResponse.getDefaultInstance());
  public static final Method<Empty, HealthResponse> HEALTH_WATCH =
      add(
          "grpc.health.v1.Health/Watch",
          "",
          Empty.getDefaultInstance(),
          HealthResponse.getDefaultInstance(),
          Method.Shape.MANY_RESPONSES);

  public static final Method<Empty, TextResponse> CURIA_STATUS =
      add("curia.Admin/Status", "", Empty.getDefaultInstance(), TextResponse.getDefaultInstance());
  public static final Method<Empty, TextResponse> CURIA_VERIFY =
      add("curia.Admin/Verify", "", Empty.getDefaultInstance(), TextResponse.getDefaultInstance());
  public static final Method<MemberRequest, TextResponse> CURIA_ADD =
      add(
          "curia.Admin/AddMember",
          "",
          MemberRequest.getDefaultInstance(),
          TextResponse.getDefaultInstance());
  public static final Method<MemberRequest, TextResponse> CURIA_REMOVE =
      add(
          "curia.Admin/RemoveMember",
          "",
          MemberRequest.getDefaultInstance(),
          TextResponse.getDefaultInstance());
  public static final Method<Empty, BackupPiece> CURIA_BACKUP =
      add(
          "curia.Admin/Backup",
          "",
          Empty.getDefaultInstance(),
          BackupPiece.getDefaultInstance(),
          Method.Shape.MANY_RESPONSES);
  public static final Method<ImportRequest, Receipt> CURIA_IMPORT =
      add(
          "curia.Admin/Import",
          "",
          ImportRequest.getDefaultInstance(),
          Receipt.getDefaultInstance());

  private static final String MEMBERS = "use 'curia member add' and 'curia member remove'";
  private static final String DIGESTS = "use 'curia verify'";

  /** What has no meaning here, each with what to do instead. */
  public static final Map<Method<Empty, Receipt>, String> UNIMPLEMENTED =
      Map.of(
          absent("Cluster/MemberAdd", "cluster/member/add"), MEMBERS,
          absent("Cluster/MemberRemove", "cluster/member/remove"), MEMBERS,
          absent("Cluster/MemberUpdate", "cluster/member/update"),
              "use 'curia member add' with the new address",
          absent("Cluster/MemberPromote", "cluster/member/promote"),
              "a new member votes as soon as it is current; see 'curia status'",
          absent("Maintenance/Hash", "maintenance/hash"), DIGESTS,
          absent("Maintenance/HashKV", "maintenance/hashkv"), DIGESTS,
          absent("Maintenance/Snapshot", "maintenance/snapshot"),
              "use 'curia backup', or 'curia export' for a file that etcd restores",
          absent("Maintenance/MoveLeader", "maintenance/transfer-leadership"),
              "there is no leader, and any replica may be stopped",
          absent("Maintenance/Downgrade", "maintenance/downgrade"),
              "use 'curia restore' with an earlier backup");

  private Methods() {}

  public static List<Method<?, ?>> all() {
    return Collections.unmodifiableList(ALL);
  }

  private static Method<Empty, Receipt> absent(String path, String jsonPath) {
    return add(
        "etcdserverpb." + path, jsonPath, Empty.getDefaultInstance(), Receipt.getDefaultInstance());
  }

  private static <Q extends Message, R extends Message> Method<Q, R> add(
      String path, String jsonPath, Q request, R response) {
    return add(path, jsonPath, request, response, Method.Shape.UNARY);
  }

  private static <Q extends Message, R extends Message> Method<Q, R> add(
      String path, String jsonPath, Q request, R response, Method.Shape shape) {
    Method<Q, R> method = new Method<>("/" + path, jsonPath, request, response, shape);
    ALL.add(method);
    return method;
  }
}
