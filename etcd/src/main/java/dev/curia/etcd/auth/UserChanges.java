package dev.curia.etcd.auth;

import com.google.protobuf.ByteString;
import dev.curia.etcd.api.Code;
import dev.curia.etcd.api.Refusal;
import dev.curia.etcd.proto.Fact;
import dev.curia.etcd.proto.GrantPermissionRequest;
import dev.curia.etcd.proto.GrantRoleRequest;
import dev.curia.etcd.proto.NameRequest;
import dev.curia.etcd.proto.PasswordRequest;
import dev.curia.etcd.proto.Permission;
import dev.curia.etcd.proto.RevokePermissionRequest;
import dev.curia.etcd.proto.RevokeRoleRequest;
import dev.curia.etcd.proto.RoleRequest;
import dev.curia.etcd.proto.Secret;
import dev.curia.etcd.proto.UserAddRequest;
import dev.curia.etcd.store.Entry;
import dev.curia.etcd.store.Ledger;
import dev.curia.etcd.store.Span;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * The commands that change users and roles. Each checks all that it must before it stores anything.
 */
public final class UserChanges {
  private static final int MAX_NAME_BYTES = 1024;
  private static final int MAX_USERS = 10_000;
  private static final int MAX_ROLES = 10_000;
  private static final int MAX_ROLES_OF_USER = 256;
  private static final int MAX_PERMISSIONS = 4096;

  private final Users users;
  private final Ledger ledger;

  public UserChanges(Users users, Ledger ledger) {
    this.users = users;
    this.ledger = ledger;
  }

  public void enable() {
    Fact.User root = users.user(Users.ROOT);
    if (root == null) {
      throw Refusal.NO_ROOT_USER.exception();
    }
    Refusal.NO_ROOT_ROLE.when(!root.getRolesList().contains(Users.ROOT));
    settle(users.settings.toBuilder().setEnabled(true));
  }

  public void disable() {
    settle(users.settings.toBuilder().setEnabled(false));
  }

  /** The first secret stays, so that every replica signs tokens with the same. */
  public void offerSecret(Secret secret) {
    if (users.settings.getSecret().isEmpty()) {
      settle(users.settings.toBuilder().setSecret(secret.getKey()));
    }
  }

  /** The request has a hash in the place of the password. */
  public void addUser(UserAddRequest request) {
    Refusal.USER_EMPTY.when(request.getName().isEmpty());
    Refusal.USER_EXISTS.when(users.user(request.getName()) != null);
    limit(request.getNameBytes().size(), MAX_NAME_BYTES, "bytes in a name");
    limit(users.users.size() + 1, MAX_USERS, "users");
    grow(
        Fact.newBuilder()
            .setUser(
                Fact.User.newBuilder()
                    .setName(request.getName())
                    .setHash(request.getPassword())
                    .setGeneration(users.settings.getRevision())));
  }

  /** Likewise. A user who has no password gets none. */
  public void changePassword(PasswordRequest request) {
    Fact.User user = users.requireUser(request.getName());
    store(
        user.toBuilder()
            .setHash(user.getHash().isEmpty() ? "" : request.getPassword())
            .setGeneration(users.settings.getRevision()));
  }

  public void deleteUser(NameRequest request) {
    guardRoot(request.getName().equals(Users.ROOT));
    ledger.remove(Fact.newBuilder().setUser(users.requireUser(request.getName())));
    users.users.remove(request.getName());
    settle(users.settings.toBuilder());
  }

  public void grantRole(GrantRoleRequest request) {
    Fact.User user = users.requireUser(request.getUser());
    if (!request.getRole().equals(Users.ROOT)) {
      users.requireRole(request.getRole());
    }
    Set<String> roles = new TreeSet<>(user.getRolesList());
    roles.add(request.getRole());
    limit(roles.size(), MAX_ROLES_OF_USER, "roles for a user");
    grow(Fact.newBuilder().setUser(user.toBuilder().clearRoles().addAllRoles(roles)));
  }

  public void revokeRole(RevokeRoleRequest request) {
    guardRoot(request.getName().equals(Users.ROOT) && request.getRole().equals(Users.ROOT));
    Fact.User user = users.requireUser(request.getName());
    Refusal.ROLE_NOT_GRANTED.when(!user.getRolesList().contains(request.getRole()));
    takeRole(user, request.getRole());
  }

  private void takeRole(Fact.User user, String role) {
    store(
        user.toBuilder()
            .clearRoles()
            .addAllRoles(
                user.getRolesList().stream().filter(other -> !other.equals(role)).toList()));
  }

  public void addRole(NameRequest request) {
    Refusal.ROLE_EMPTY.when(request.getName().isEmpty());
    Refusal.ROLE_EXISTS.when(users.roles.containsKey(request.getName()));
    limit(request.getNameBytes().size(), MAX_NAME_BYTES, "bytes in a name");
    limit(users.roles.size() + 1, MAX_ROLES, "roles");
    grow(Fact.newBuilder().setRole(Fact.Role.newBuilder().setName(request.getName())));
  }

  public void deleteRole(RoleRequest request) {
    String name = request.getRole();
    guardRoot(name.equals(Users.ROOT));
    ledger.remove(Fact.newBuilder().setRole(users.requireRole(name)));
    users.roles.remove(name);
    users.users.values().stream()
        .filter(user -> user.getRolesList().contains(name))
        .toList()
        .forEach(user -> takeRole(user, name));
    settle(users.settings.toBuilder());
  }

  public void grantPermission(GrantPermissionRequest request) {
    Permission granted = request.getPerm();
    Refusal.PERMISSION_NOT_GIVEN.when(!request.hasPerm());
    Refusal.INVALID_AUTH_CHANGE.when(
        granted.getKey().isEmpty() || Span.of(granted.getKey(), granted.getRangeEnd()).isEmpty());
    Fact.Role role = users.requireRole(request.getName());
    List<Permission> all =
        new ArrayList<>(otherThan(role, granted.getKey(), granted.getRangeEnd()));
    all.add(granted);
    limit(all.size(), MAX_PERMISSIONS, "permissions for a role");
    all.sort(
        Comparator.comparing(Permission::getKey, ByteString.unsignedLexicographicalComparator()));
    grow(Fact.newBuilder().setRole(role.toBuilder().clearPermissions().addAllPermissions(all)));
  }

  public void revokePermission(RevokePermissionRequest request) {
    Fact.Role role = users.requireRole(request.getRole());
    List<Permission> kept = otherThan(role, request.getKey(), request.getRangeEnd());
    Refusal.PERMISSION_NOT_GRANTED.when(kept.size() == role.getPermissionsCount());
    store(Fact.newBuilder().setRole(role.toBuilder().clearPermissions().addAllPermissions(kept)));
  }

  private static List<Permission> otherThan(Fact.Role role, ByteString key, ByteString rangeEnd) {
    return role.getPermissionsList().stream()
        .filter(one -> !one.getKey().equals(key) || !one.getRangeEnd().equals(rangeEnd))
        .toList();
  }

  private void guardRoot(boolean wouldLockOut) {
    Refusal.INVALID_AUTH_CHANGE.when(wouldLockOut && users.settings.getEnabled());
  }

  private static void limit(int count, int most, String what) {
    if (count > most) {
      throw Code.RESOURCE_EXHAUSTED.because(
          "curia: there may be at most %d %s".formatted(most, what));
    }
  }

  private void grow(Fact.Builder fact) {
    ledger.requireRoom(new Entry.Other(fact.build()).heapBytes());
    store(fact);
  }

  private void store(Fact.User.Builder user) {
    store(Fact.newBuilder().setUser(user));
  }

  private void store(Fact.Builder fact) {
    ledger.put(fact);
    users.index(fact.build());
    settle(users.settings.toBuilder());
  }

  /**
   * Every change raises the revision, by which replicas know to check their tokens and watchers
   * again.
   */
  private void settle(Fact.Auth.Builder settings) {
    users.settings = settings.setRevision(settings.getRevision() + 1).build();
    ledger.put(Fact.newBuilder().setAuth(users.settings));
  }
}
