package dev.curia.etcd.backend;

import static java.nio.charset.StandardCharsets.UTF_8;

import at.favre.lib.crypto.bcrypt.BCrypt;
import com.google.protobuf.ByteString;
import dev.curia.etcd.api.Call;
import dev.curia.etcd.api.Code;
import dev.curia.etcd.api.Refusal;
import dev.curia.etcd.auth.Caller;
import dev.curia.etcd.auth.Users;
import dev.curia.etcd.machine.Command;
import dev.curia.etcd.machine.Kind;
import dev.curia.etcd.proto.Fact;
import dev.curia.etcd.proto.PasswordRequest;
import dev.curia.etcd.proto.Secret;
import dev.curia.etcd.proto.TokenResponse;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.server.Completion;
import dev.curia.server.ServerBuilder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives tokens for passwords, and finds who makes a call. */
public final class Logins {
  private static final int MAX_REMEMBERED = 4096;
  private static final int BCRYPT_COST = 10;
  private static final int MAX_BCRYPT_BYTES = 72;

  private final Backend backend;
  private List<String> passwords;
  private final Executor hashing;

  /** Offered to the cluster, and used for the operator's tokens until the cluster has one. */
  private final ByteString ownSecret;

  private final Map<String, Known> known = new HashMap<>();
  private Fact.Auth knownAt = Fact.Auth.getDefaultInstance();

  private record Known(Caller caller, long expiryMicros) {}

  /**
   * @param passwords root's at this replica. With any, every client needs a token or a certificate
   * @param hashing runs slow work off the replica's thread, or refuses it
   */
  public Logins(Backend backend, List<String> passwords, Executor hashing, RandomGenerator random) {
    this.backend = backend;
    this.passwords = passwords;
    this.hashing = hashing;
    byte[] secret = new byte[32];
    random.nextBytes(secret);
    ownSecret = ByteString.copyFrom(secret);
  }

  /** A token that was given for a password which is now gone no longer works. */
  public void replacePasswords(List<String> accepted) {
    passwords = ServerBuilder.replacement(passwords, accepted);
    known.clear();
  }

  private Users users() {
    return backend.data().users();
  }

  /** Goes on with the caller, or fails the call. A token may be newer than this replica's state. */
  public void identify(Call call, Consumer<Caller> then) {
    Caller caller = call.token().isEmpty() ? callerOf(call) : holderOf(call.token());
    if (caller == null) {
      backend.read(_ -> callerOf(call), then, call::fail);
    } else {
      then.accept(caller);
    }
  }

  /** The caller, as far as this replica's state tells. */
  public Caller callerOf(Call call) {
    if (!call.token().isEmpty()) {
      Caller holder = holderOf(call.token());
      if (holder != null) {
        return holder;
      }
      Refusal.INVALID_TOKEN.when(users().settings().getEnabled() || !passwords.isEmpty());
    } else if (!call.certificateName().isEmpty()) {
      return new Caller(call.certificateName(), 0, false);
    }
    Refusal.USER_EMPTY.when(!passwords.isEmpty());
    return Caller.ANONYMOUS;
  }

  private @Nullable Caller holderOf(String token) {
    if (!knownAt.equals(users().settings()) || known.size() >= MAX_REMEMBERED) {
      known.clear();
      knownAt = users().settings();
    }
    Known found = known.computeIfAbsent(token, this::verified);
    return found != null && nowMicros() < found.expiryMicros() ? found.caller() : null;
  }

  private @Nullable Known verified(String token) {
    Tokens.Claim claim = Tokens.Claim.in(token);
    if (claim == null) {
      return null;
    }
    Predicate<String> isFor =
        credential ->
            Stream.of(secret(), ownSecret)
                .anyMatch(secret -> Tokens.areEqual(token, Tokens.sign(claim, secret, credential)));
    Fact.User user = users().user(claim.user());
    if (claim.user().equals(Users.ROOT) && passwords.stream().anyMatch(isFor)) {
      return new Known(Caller.OPERATOR, claim.expiryMicros());
    }
    // While auth is off, every caller has every right. So no user's token may open a replica that
    // has passwords.
    return user != null && users().settings().getEnabled() && isFor.test(user.getHash())
        ? new Known(new Caller(user.getName(), user.getGeneration(), false), claim.expiryMicros())
        : null;
  }

  private long nowMicros() {
    return backend.loop().peek(StateView::nowMicros);
  }

  private ByteString secret() {
    ByteString shared = users().settings().getSecret();
    return shared.isEmpty() ? ownSecret : shared;
  }

  public void logIn(PasswordRequest request, Call call) {
    String password = request.getPassword();
    if (request.getName().equals(Users.ROOT)
        && passwords.stream().anyMatch(one -> Tokens.areEqual(password, one))) {
      // It needs no quorum, since the operator must be able to ask why there is none.
      grant(Users.ROOT, password, call);
      return;
    }
    backend.read(
        _ -> hashOf(request.getName()),
        hash ->
            aside(
                call,
                () ->
                    fits(password)
                        && BCrypt.verifyer().verify(password.toCharArray(), hash).verified,
                matches -> {
                  Refusal.LOGIN_FAILED.when(!matches);
                  grant(request.getName(), hash, call);
                }),
        call::fail);
  }

  private String hashOf(String name) {
    Refusal.AUTH_NOT_ENABLED.when(!users().settings().getEnabled() && passwords.isEmpty());
    Fact.User user = users().user(name);
    if (user == null || user.getHash().isEmpty() || !users().settings().getEnabled()) {
      throw Refusal.LOGIN_FAILED.exception();
    }
    return user.getHash();
  }

  private void grant(String user, String credential, Call call) {
    Runnable reply =
        () ->
            call.reply(
                TokenResponse.newBuilder()
                    .setHeader(backend.header())
                    .setToken(
                        Tokens.sign(Tokens.Claim.from(user, nowMicros()), secret(), credential))
                    .build());
    if (users().settings().getSecret().isEmpty() && backend.loop().serving()) {
      backend.submit(
          new Command(Kind.SECRET, Caller.OPERATOR, Secret.newBuilder().setKey(ownSecret).build()),
          _ -> reply.run(),
          call::fail);
    } else {
      reply.run();
    }
  }

  /** Goes on with the password's hash, so that the password itself is never logged or sent on. */
  public void hash(String password, Call call, Consumer<String> then) {
    if (password.isEmpty() || !fits(password)) {
      throw Code.INVALID_ARGUMENT.because(
          "curia: a password must have 1 to " + MAX_BCRYPT_BYTES + " bytes");
    }
    aside(
        call, () -> BCrypt.withDefaults().hashToString(BCRYPT_COST, password.toCharArray()), then);
  }

  private static boolean fits(String password) {
    return password.getBytes(UTF_8).length <= MAX_BCRYPT_BYTES;
  }

  private <T> void aside(Call call, Supplier<T> work, Consumer<T> then) {
    Completion<T> completion = backend.completion(then, call::fail);
    try {
      hashing.execute(() -> {
        T result = work.get();
        backend.scheduler().soon(() -> completion.succeeded(result));
      });
    } catch (RejectedExecutionException full) {
      call.fail(Refusal.TOO_MANY_REQUESTS.exception());
    }
  }
}
