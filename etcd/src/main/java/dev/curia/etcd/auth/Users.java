package dev.curia.etcd.auth;

import com.google.protobuf.UnsafeByteOperations;
import dev.curia.etcd.api.Refusal;
import dev.curia.etcd.proto.Fact;
import dev.curia.etcd.proto.Permission;
import dev.curia.etcd.store.Leases;
import dev.curia.etcd.store.Meter;
import dev.curia.etcd.store.Span;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The users and roles as they are stored, and the checks that follow from them. */
public final class Users {
  /** The name of both a user and a role. */
  public static final String ROOT = "root";

  final NavigableMap<String, Fact.User> users = new TreeMap<>();
  final NavigableMap<String, Role> roles = new TreeMap<>();
  Fact.Auth settings = Fact.Auth.newBuilder().setRevision(1).build();

  record Role(Fact.Role stored, Grants reads, Grants writes) {}

  /** Takes note of a stored fact, if it is about users. */
  public void index(Fact fact) {
    if (fact.hasAuth()) {
      settings = fact.getAuth();
    } else if (fact.hasUser()) {
      users.put(fact.getUser().getName(), fact.getUser());
    } else if (fact.hasRole()) {
      List<Permission> permissions = fact.getRole().getPermissionsList();
      roles.put(
          fact.getRole().getName(),
          new Role(
              fact.getRole(),
              new Grants(permissions, Permission.Type.READ),
              new Grants(permissions, Permission.Type.WRITE)));
    }
  }

  /** All that {@link #index} would need to be told again. */
  public List<Fact.Builder> facts() {
    List<Fact.Builder> facts = new ArrayList<>(List.of(Fact.newBuilder().setAuth(settings)));
    users.values().forEach(user -> facts.add(Fact.newBuilder().setUser(user)));
    roles.values().forEach(role -> facts.add(Fact.newBuilder().setRole(role.stored())));
    return facts;
  }

  public Fact.Auth settings() {
    return settings;
  }

  public Fact.@Nullable User user(String name) {
    return users.get(name);
  }

  public Fact.User requireUser(String name) {
    return Optional.ofNullable(users.get(name)).orElseThrow(Refusal.USER_NOT_FOUND::exception);
  }

  public Fact.Role requireRole(String name) {
    return Optional.ofNullable(roles.get(name))
        .orElseThrow(Refusal.ROLE_NOT_FOUND::exception)
        .stored();
  }

  public Set<String> userNames() {
    return Collections.unmodifiableSet(users.keySet());
  }

  public Set<String> roleNames() {
    return Collections.unmodifiableSet(roles.keySet());
  }

  /** Throws unless the caller is known. Tells whether it has every right. */
  public boolean admit(Caller caller) {
    if (!settings.getEnabled() || caller.isOperator()) {
      return true;
    }
    Refusal.USER_EMPTY.when(caller.name().isEmpty());
    Fact.User user = users.get(caller.name());
    if (caller.generation() != 0 && (user == null || user.getGeneration() != caller.generation())) {
      throw Refusal.INVALID_TOKEN.exception();
    } else if (user == null) {
      throw Refusal.PERMISSION_DENIED.exception();
    }
    return user.getRolesList().contains(ROOT);
  }

  public void requireRoot(Caller caller) {
    Refusal.PERMISSION_DENIED.when(!admit(caller));
  }

  public void requireRead(Caller caller, Span span, Meter meter) {
    Refusal.PERMISSION_DENIED.when(!admit(caller) && !covers(caller, Role::reads, span, meter));
  }

  public void requireWrite(Caller caller, Span span, Meter meter) {
    Refusal.PERMISSION_DENIED.when(!admit(caller) && !covers(caller, Role::writes, span, meter));
  }

  /** Whoever may end or prolong a lease, or add to it, must be allowed to write all its keys. */
  public void requireWrite(Caller caller, Leases.@Nullable Lease lease, Meter meter) {
    if (!admit(caller) && lease != null) {
      lease
          .keys()
          .forEach(
              key -> requireWrite(caller, Span.of(UnsafeByteOperations.unsafeWrap(key)), meter));
    }
  }

  /** Walks from the span's start, through the grants of any of the user's roles, to its end. */
  private boolean covers(Caller caller, Function<Role, Grants> use, Span span, Meter meter) {
    List<String> names = requireUser(caller.name()).getRolesList();
    byte[] reached = span.start();
    do {
      meter.visit(names.size());
      Span next = null;
      for (int index = 0; next == null && index < names.size(); index++) {
        Role role = roles.get(names.get(index));
        next = role == null ? null : use.apply(role).around(reached);
      }
      if (next == null) {
        return false;
      }
      reached = next.end();
    } while (reached != null && span.endsAfter(reached));
    return true;
  }
}
