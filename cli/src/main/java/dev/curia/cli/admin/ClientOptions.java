package dev.curia.cli.admin;

import dev.curia.cli.options.PasswordOption;
import dev.curia.replication.host.Address;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** How a command reaches a replica. */
public final class ClientOptions {
  private static final int CONNECT_MILLIS = 5_000;

  @Option(
      names = "--server",
      paramLabel = "HOST:PORT",
      description = "The --listen address of any replica. Default: 127.0.0.1:6379.")
  private String server = "127.0.0.1:6379";

  @Option(
      names = "--tls-ca",
      paramLabel = "FILE",
      description = "Use TLS, and trust this authority's certificates.")
  private @Nullable Path authority;

  @Option(names = "--insecure", description = "Allow a password beyond loopback without TLS.")
  private boolean insecure;

  @Mixin private PasswordOption password = new PasswordOption();

  /** Connects and logs in. Each later wait for bytes may take this long. */
  Session connect(Duration patience) throws IOException {
    Address address = Address.parse(server);
    List<String> passwords = password.read();
    if (!passwords.isEmpty() && authority == null && !insecure && !address.isLoopback()) {
      throw new IOException("a password is sent beyond loopback only with --tls-ca or --insecure");
    }
    Session session = new Session(address, open(address), patience);
    if (!passwords.isEmpty()) {
      session.call("AUTH", passwords.get(0));
    }
    return session;
  }

  private Socket open(Address address) throws IOException {
    Socket plain = new Socket();
    try {
      plain.connect(new InetSocketAddress(address.host(), address.port()), CONNECT_MILLIS);
      plain.setSoTimeout(CONNECT_MILLIS);
      return authority == null ? plain : secured(plain, address, authority);
    } catch (IOException | IllegalArgumentException e) {
      plain.close();
      String reason = e instanceof UnknownHostException ? "unknown host" : e.getMessage();
      String how = plain.isConnected() ? "cannot use TLS with " : "cannot reach ";
      throw new IOException(how + address + ": " + reason, e);
    }
  }

  private static Socket secured(Socket plain, Address address, Path authority) throws IOException {
    JdkSslContext trust =
        (JdkSslContext)
            SslContextBuilder.forClient()
                .sslProvider(SslProvider.JDK)
                .trustManager(authority.toFile())
                .build();
    SSLSocket socket =
        (SSLSocket)
            trust
                .context()
                .getSocketFactory()
                .createSocket(plain, address.host(), address.port(), true);
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    socket.setSSLParameters(parameters);
    socket.startHandshake();
    return socket;
  }
}
