package dev.curia.cli.server;

import dev.curia.cli.options.Api;
import dev.curia.cli.options.PasswordOption;
import dev.curia.etcd.EtcdServer;
import dev.curia.redis.RedisServer;
import dev.curia.replication.Replica;
import dev.curia.replication.config.Address;
import dev.curia.replication.config.Credentials;
import dev.curia.server.Server;
import dev.curia.server.ServerBuilder;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What protects a server, and the rule that nothing leaves loopback without it. */
final class SecurityOptions {
  private static final Duration NOTICE = Duration.ofDays(30);

  @Mixin private PasswordOption password = new PasswordOption();

  @Option(
      names = "--tls-ca",
      paramLabel = "FILE",
      description = "The authority whose certificates peers must show.")
  private @Nullable Path authority;

  @Option(
      names = "--tls-cert",
      paramLabel = "FILE",
      description = "This replica's certificate, for peers and clients; see 'curia certs'.")
  private @Nullable Path certificate;

  @Option(names = "--tls-key", paramLabel = "FILE", description = "Its private key.")
  private @Nullable Path key;

  @Option(
      names = "--client-ca",
      paramLabel = "FILE",
      description =
          "For etcd's API: let in the clients that have a certificate from this authority.")
  private @Nullable Path clientAuthority;

  @Option(
      names = "--insecure",
      description = "Allow addresses beyond loopback without TLS and a password.")
  private boolean insecure;

  @Option(
      names = "--rescue-default-user",
      description =
          "After a lock-out: give the default user every right here, with only the passwords of this replica.")
  private boolean rescues;

  private volatile @Nullable Instant expiry;

  /** When the certificate that the server was given expires. */
  Optional<Instant> expiry() {
    return Optional.ofNullable(expiry);
  }

  /** Checks that the addresses may be used, and secures the client port. */
  void secure(ServerBuilder<?, ?> server, Api api, List<Address> addresses) throws IOException {
    api.requireFor(Api.REDIS, "--rescue-default-user", rescues);
    api.requireFor(Api.ETCD, "--client-ca", clientAuthority != null);
    List<String> passwords = password.read();
    long given = Stream.of(authority, certificate, key).filter(Objects::nonNull).count();
    if (given != 3 && (given != 0 || clientAuthority != null)) {
      throw new IllegalArgumentException("TLS needs all of --tls-ca, --tls-cert and --tls-key");
    }
    for (Address address : addresses) {
      if (!insecure
          && (given == 0 || (passwords.isEmpty() && clientAuthority == null))
          && !address.isLoopback()) {
        throw new IllegalArgumentException(
            address
                + " is not a loopback address, so it needs --password-file"
                + (api == Api.ETCD ? " or --client-ca" : "")
                + ", and --tls-ca,"
                + " --tls-cert and --tls-key (see 'curia certs'); only --insecure lifts that");
      }
    }
    server.passwords(passwords);
    if (rescues && server instanceof RedisServer.Builder redis) {
      redis.rescueDefaultUser();
    }
    if (clientAuthority != null && authority != null && server instanceof EtcdServer.Builder etcd) {
      // A replica's own certificate lets its operator in, so that its configuration serves 'curia
      // status'.
      etcd.trustClientsOf(clientAuthority).trustClientsOf(authority);
    }

    if (authority != null && certificate != null && key != null) {
      noteExpiry(new Credentials(authority, certificate, key));
      server.tls(certificate, key);
    }
  }

  private void noteExpiry(Credentials files) throws IOException {
    Instant end = files.read().getNotAfter().toInstant();
    expiry = end;
    if (end.isBefore(Instant.now().plus(NOTICE))) {
      LoggerFactory.getLogger("curia")
          .warn("{} expires at {}; renew it with 'curia certs --renew'", files.certificate(), end);
    }
  }

  /** Reads the files again. What cannot be used is named in the log, and stays as it was. */
  synchronized void reload(Server server, String name) {
    Logger log = LoggerFactory.getLogger("curia");
    if (authority != null && certificate != null && key != null) {
      try {
        server.reloadTls();
        noteExpiry(new Credentials(authority, certificate, key));
        log.info("{}: reloaded its certificates; its own is valid until {}", name, expiry);
      } catch (IOException | IllegalArgumentException e) {
        log.error("{}: keeps its old certificates: {}", name, e.getMessage());
      }
    }
    if (password.canBeReadAgain()) {
      try {
        server.replacePasswords(password.read());
        log.info("{}: reloaded its passwords", name);
      } catch (IOException | IllegalArgumentException e) {
        log.error("{}: keeps its old passwords: {}", name, e.getMessage());
      }
    } else if (key == null) {
      log.info("{}: has no file of certificates or passwords to reload", name);
    }
  }

  /** Secures the peer port. */
  void secure(Replica.Builder<?, ?, ?> replica) throws IOException {
    if (authority != null && certificate != null && key != null) {
      replica.tls(authority, certificate, key);
    } else if (insecure) {
      replica.insecure();
    }
  }
}
