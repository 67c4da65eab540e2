package dev.curia.etcd.service;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import dev.curia.etcd.api.Call;
import dev.curia.etcd.api.Method;
import dev.curia.etcd.api.Methods;
import dev.curia.etcd.api.Refusal;
import dev.curia.etcd.auth.Caller;
import dev.curia.etcd.auth.Users;
import dev.curia.etcd.backend.Backend;
import dev.curia.etcd.backend.Logins;
import dev.curia.etcd.machine.Command;
import dev.curia.etcd.machine.Kind;
import dev.curia.etcd.proto.AuthStatusResponse;
import dev.curia.etcd.proto.Empty;
import dev.curia.etcd.proto.Fact;
import dev.curia.etcd.proto.NameRequest;
import dev.curia.etcd.proto.Permission;
import dev.curia.etcd.proto.PermissionsResponse;
import dev.curia.etcd.proto.Receipt;
import dev.curia.etcd.proto.RoleRequest;
import dev.curia.etcd.proto.RolesResponse;
import dev.curia.etcd.proto.UserAddRequest;
import dev.curia.etcd.proto.UsersResponse;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/** The Auth service. */
record AuthService(Backend backend, Logins logins) {
  private static final Permission EVERYTHING =
      Permission.newBuilder()
          .setPermType(Permission.Type.READWRITE)
          .setRangeEnd(ByteString.copyFrom(new byte[1]))
          .build();

  void addTo(Routes routes) {
    routes.open(Methods.AUTHENTICATE, logins::logIn);
    change(routes, Methods.AUTH_ENABLE, Kind.AUTH_ENABLE);
    change(routes, Methods.AUTH_DISABLE, Kind.AUTH_DISABLE);
    change(routes, Methods.USER_DELETE, Kind.USER_DELETE);
    change(routes, Methods.GRANT_ROLE, Kind.GRANT_ROLE);
    change(routes, Methods.REVOKE_ROLE, Kind.REVOKE_ROLE);
    change(routes, Methods.ROLE_ADD, Kind.ROLE_ADD);
    change(routes, Methods.ROLE_DELETE, Kind.ROLE_DELETE);
    change(routes, Methods.GRANT_PERMISSION, Kind.GRANT_PERMISSION);
    change(routes, Methods.REVOKE_PERMISSION, Kind.REVOKE_PERMISSION);
    routes.unary(Methods.USER_ADD, this::addUser);
    routes.unary(
        Methods.CHANGE_PASSWORD,
        (request, caller, call) ->
            withHash(
                request.getPassword(),
                caller,
                call,
                hash ->
                    new Command(
                        Kind.CHANGE_PASSWORD,
                        caller,
                        request.toBuilder().setPassword(hash).build())));
    query(routes, Methods.AUTH_STATUS, this::status);
    query(routes, Methods.USER_GET, this::rolesOfUser);
    query(routes, Methods.ROLE_GET, this::permissionsOfRole);
    query(
        routes,
        Methods.USER_LIST,
        (_, caller) ->
            UsersResponse.newBuilder()
                .setHeader(backend.header())
                .addAllUsers(forRoot(caller).userNames())
                .build());
    query(
        routes,
        Methods.ROLE_LIST,
        (_, caller) ->
            RolesResponse.newBuilder()
                .setHeader(backend.header())
                .addAllRoles(forRoot(caller).roleNames())
                .build());
  }

  private <Q extends Message> void change(Routes routes, Method<Q, Receipt> method, Kind kind) {
    routes.unary(
        method,
        (request, caller, call) -> backend.submit(new Command(kind, caller, request), call));
  }

  private <Q extends Message, R extends Message> void query(
      Routes routes, Method<Q, R> method, BiFunction<Q, Caller, R> answer) {
    routes.unary(
        method,
        (request, caller, call) -> backend.answer(call, false, _ -> answer.apply(request, caller)));
  }

  private Users users() {
    return backend.data().users();
  }

  private Users forRoot(Caller caller) {
    users().requireRoot(caller);
    return users();
  }

  private void addUser(UserAddRequest request, Caller caller, Call call) {
    Function<String, Command> command =
        hash -> new Command(Kind.USER_ADD, caller, request.toBuilder().setPassword(hash).build());
    if (request.getOptions().getNoPassword()) {
      backend.submit(command.apply(""), call);
    } else {
      withHash(request.getPassword(), caller, call, command);
    }
  }

  /** Hashing is slow, so the caller's rights are checked before it as well. */
  private void withHash(
      String password, Caller caller, Call call, Function<String, Command> command) {
    backend.read(
        _ -> forRoot(caller),
        _ -> logins.hash(password, call, hash -> backend.submit(command.apply(hash), call)),
        call::fail);
  }

  private AuthStatusResponse status(Empty request, Caller caller) {
    users().admit(caller);
    Fact.Auth settings = users().settings();
    return AuthStatusResponse.newBuilder()
        .setHeader(backend.header())
        .setEnabled(settings.getEnabled())
        .setAuthRevision(settings.getRevision())
        .build();
  }

  private RolesResponse rolesOfUser(NameRequest request, Caller caller) {
    Refusal.PERMISSION_DENIED.when(
        !users().admit(caller) && !caller.name().equals(request.getName()));
    return RolesResponse.newBuilder()
        .setHeader(backend.header())
        .addAllRoles(users().requireUser(request.getName()).getRolesList())
        .build();
  }

  private PermissionsResponse permissionsOfRole(RoleRequest request, Caller caller) {
    Refusal.PERMISSION_DENIED.when(
        !users().admit(caller)
            && !users().requireUser(caller.name()).getRolesList().contains(request.getRole()));
    List<Permission> granted = users().requireRole(request.getRole()).getPermissionsList();
    return PermissionsResponse.newBuilder()
        .setHeader(backend.header())
        .addAllPerm(request.getRole().equals(Users.ROOT) ? List.of(EVERYTHING) : granted)
        .build();
  }
}
