package dev.curia.cli.client;

import dev.curia.cli.options.Api;
import dev.curia.cli.options.PasswordOption;
import dev.curia.etcd.client.EtcdClient;
import dev.curia.replication.config.Address;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that say how a command reaches replicas. */
public final class ClientOptions {
  @Option(
      names = "--server",
      paramLabel = "HOST:PORT",
      split = ",",
      description =
          "The --listen address of a replica, or of several. Default: 127.0.0.1:6379, or for etcd's API port 2379.")
  private @Nullable List<String> servers;

  @Option(
      names = "--api",
      paramLabel = "API",
      description = "What the cluster serves: redis or etcd. Default: ask the server.")
  private @Nullable Api api;

  @Option(
      names = "--tls-ca",
      paramLabel = "FILE",
      description = "Use TLS, and trust this authority's certificates.")
  private @Nullable Path authority;

  @Option(
      names = "--tls-cert",
      paramLabel = "FILE",
      description = "For etcd's API: the certificate to show.")
  private @Nullable Path certificate;

  @Option(names = "--tls-key", paramLabel = "FILE", description = "Its private key.")
  private @Nullable Path key;

  @Option(names = "--insecure", description = "Allow a password beyond loopback without TLS.")
  private boolean insecure;

  @Option(
      names = "--user",
      paramLabel = "NAME",
      description = "The user whose password it is. Default: default, or for etcd's API root.")
  private @Nullable String user;

  @Mixin private PasswordOption password = new PasswordOption();

  private @Nullable List<String> passwords;

  /** Throws for a mistake in the options, without trying any replica. */
  public void check() throws IOException {
    // A configuration that is shared with a server for Redis names a key that no client needs.
    if (api == Api.ETCD) {
      etcdEndpoints();
    } else {
      endpoints();
    }
  }

  /** The replicas, in the order given. */
  public List<Endpoint> endpoints() throws IOException {
    String secret = secret();
    JdkSslContext tls = authority == null ? null : Endpoint.trusting(authority);
    return addresses(secret).stream()
        .map(address -> new Endpoint(address, tls, userName(), secret, "--"))
        .toList();
  }

  /** The same, for etcd's API. */
  public List<EtcdEndpoint> etcdEndpoints() throws IOException {
    String secret = secret();
    SslContext tls = authority == null ? null : EtcdEndpoint.secured(authority, certificate, key);
    return addresses(secret).stream()
        .map(address -> new EtcdEndpoint(address, tls, userName(), secret))
        .toList();
  }

  private @Nullable String secret() throws IOException {
    // A pipe can be read only once.
    passwords = passwords == null ? password.read() : passwords;
    return passwords.isEmpty() ? null : passwords.getFirst();
  }

  private @Nullable String userName() {
    return user == null ? null : user.strip();
  }

  private List<Address> addresses(@Nullable String secret) throws IOException {
    List<Address> addresses =
        (servers == null ? List.of(statedApi().usualAddress()) : servers)
            .stream().map(Address::parse).toList();
    if (addresses.isEmpty()) {
      throw new IOException("--server names no address");
    } else if (secret != null
        && authority == null
        && !insecure
        && !addresses.stream().allMatch(Address::isLoopback)) {
      throw new IOException("a password is sent beyond loopback only with --tls-ca or --insecure");
    }
    return addresses;
  }

  /** The API that was given, or else the default. */
  public Api statedApi() {
    return api == null ? Api.REDIS : api;
  }

  /** The API that was given, or else that of the first replica that can be reached. */
  public Api api() throws IOException {
    if (api != null || servers == null) {
      return statedApi();
    }
    Api found =
        Dialer.toAny(
            endpoints(),
            endpoint ->
                Objects.requireNonNullElse(
                    endpoint.probe(), certificate == null ? Api.REDIS : Api.ETCD));
    api = found;
    return found;
  }

  public Admin admin(Duration patience) throws IOException {
    return api() == Api.ETCD
        ? new EtcdAdmin(connectEtcd(patience))
        : new RedisAdmin(connect(patience));
  }

  /** Logs in at the first replica that can be reached. */
  public EtcdClient connectEtcd(Duration patience) throws IOException {
    return Dialer.toAny(etcdEndpoints(), endpoint -> endpoint.connect(patience));
  }

  /** Logs in at the first replica that can be reached. */
  public Session connect(Duration patience) throws IOException {
    return Endpoint.connectToAny(endpoints(), patience);
  }
}
