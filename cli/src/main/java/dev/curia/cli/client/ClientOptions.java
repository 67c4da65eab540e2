package dev.curia.cli.client;

import dev.curia.cli.options.PasswordOption;
import dev.curia.replication.config.Address;
import io.netty.handler.ssl.JdkSslContext;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that say how a command reaches replicas. */
public final class ClientOptions {
  @Option(
      names = "--server",
      paramLabel = "HOST:PORT",
      split = ",",
      description = "The --listen address of a replica, or of several. Default: 127.0.0.1:6379.")
  private List<String> servers = List.of("127.0.0.1:6379");

  @Option(
      names = "--tls-ca",
      paramLabel = "FILE",
      description = "Use TLS, and trust this authority's certificates.")
  private @Nullable Path authority;

  @Option(names = "--insecure", description = "Allow a password beyond loopback without TLS.")
  private boolean insecure;

  @Option(
      names = "--user",
      paramLabel = "NAME",
      description = "The user whose password it is. Default: default.")
  private @Nullable String user;

  @Mixin private PasswordOption password = new PasswordOption();

  /** The replicas, in the order given. */
  public List<Endpoint> endpoints() throws IOException {
    String secret = password.read().stream().findFirst().orElse(null);
    JdkSslContext tls = authority == null ? null : Endpoint.trusting(authority);
    List<Endpoint> endpoints = new ArrayList<>();
    for (String server : servers) {
      Address address = Address.parse(server);
      if (secret != null && tls == null && !insecure && !address.isLoopback()) {
        throw new IOException(
            "a password is sent beyond loopback only with --tls-ca or --insecure");
      }
      endpoints.add(new Endpoint(address, tls, user == null ? null : user.strip(), secret, "--"));
    }
    if (endpoints.isEmpty()) {
      throw new IOException("--server names no address");
    }
    return endpoints;
  }

  /** Logs in at the first replica that can be reached. */
  public Session connect(Duration patience) throws IOException {
    return Endpoint.connectToAny(endpoints(), patience);
  }
}
