package dev.curia.cli.client;

import dev.curia.cli.options.Api;
import dev.curia.replication.config.Address;
import dev.curia.replication.config.Credentials;
import io.netty.channel.Channel;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.security.cert.CertPathBuilderException;
import java.security.cert.CertificateExpiredException;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/** One replica's client port, and what it takes to be let in there. */
public final class Endpoint {
  private static final String HOST_CHECK = "HTTPS";

  private static final int CONNECT_MILLIS = 5_000;
  private static final Duration PROBE_PATIENCE = Duration.ofSeconds(5);

  private final Address address;
  private final @Nullable JdkSslContext tls;
  private final @Nullable String user;
  private final @Nullable String password;
  private final String optionPrefix;

  /**
   * With no user, the password is the default user's.
   *
   * @param optionPrefix what the options for its password and authority start with, for messages
   */
  public Endpoint(
      Address address,
      @Nullable JdkSslContext tls,
      @Nullable String user,
      @Nullable String password,
      String optionPrefix) {
    this.optionPrefix = optionPrefix;
    this.user = user;
    this.address = address;
    this.tls = tls;
    this.password = password;
  }

  /** Trusts the authority in this file, or else those of the JDK. */
  public static JdkSslContext trusting(@Nullable Path authority) throws IOException {
    return (JdkSslContext) settingsTrusting(authority).build();
  }

  static SslContextBuilder settingsTrusting(@Nullable Path authority) throws IOException {
    SslContextBuilder settings =
        SslContextBuilder.forClient()
            .sslProvider(SslProvider.JDK)
            .endpointIdentificationAlgorithm(HOST_CHECK);
    return authority == null
        ? settings
        : settings.trustManager(Credentials.certificatesIn(authority));
  }

  /** Logs in at the first of these that allows it. */
  public static Session connectToAny(List<Endpoint> endpoints, Duration patience)
      throws IOException {
    return Dialer.toAny(endpoints, endpoint -> endpoint.connect(patience));
  }

  /**
   * Tells the API by the reply to QUIT, which needs no login and no quorum. It throws if there is
   * no server to ask, and gives null if one hangs up, as it does on a client that lacks a
   * certificate.
   */
  @Nullable Api probe() throws IOException {
    try (Session session = new Session(address, open(), optionPrefix).waiting(PROBE_PATIENCE)) {
      try {
        session.send(Session.encode("QUIT"));
        return session.firstLine().startsWith("HTTP/") ? Api.ETCD : Api.REDIS;
      } catch (IOException noAnswer) {
        return null;
      }
    }
  }

  /** Where it is. */
  public Address address() {
    return address;
  }

  /** The first request of a connection, which a replica answers with one line. */
  public byte[] greeting() {
    if (user != null) {
      return Session.encode("AUTH", user, password == null ? "" : password);
    }
    return password == null ? Session.encode("PING") : Session.encode("AUTH", password);
  }

  /** Connects and logs in. Each later wait for bytes may take this long. */
  public Session connect(Duration patience) throws IOException {
    Session session = new Session(address, open(), optionPrefix);
    try {
      if (user != null || password != null) {
        session.call(greeting());
      }
      return session.waiting(patience);
    } catch (IOException e) {
      session.close();
      throw e;
    }
  }

  /** Puts TLS, if it is used, on a new channel. */
  public void protect(Channel channel) {
    if (tls != null) {
      channel.pipeline().addLast(tls.newHandler(channel.alloc(), address.host(), address.port()));
    }
  }

  private Socket open() throws IOException {
    Socket plain = new Socket();
    try {
      plain.connect(new InetSocketAddress(address.host(), address.port()), CONNECT_MILLIS);
      plain.setSoTimeout(CONNECT_MILLIS);
      return tls == null ? plain : secured(plain, tls);
    } catch (IOException e) {
      plain.close();
      String how = plain.isConnected() ? "cannot use TLS with " : "cannot reach ";
      throw new IOException(how + address + ": " + reason(e), e);
    }
  }

  private String reason(IOException failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof CertPathBuilderException) {
        return "its certificate is not from an authority in " + optionPrefix + "tls-ca";
      } else if (cause instanceof CertificateExpiredException) {
        return "its certificate has expired";
      }
    }
    return failure instanceof UnknownHostException
        ? "unknown host"
        : String.valueOf(failure.getMessage());
  }

  private Socket secured(Socket plain, JdkSslContext trust) throws IOException {
    SSLSocket socket =
        (SSLSocket)
            trust
                .context()
                .getSocketFactory()
                .createSocket(plain, address.host(), address.port(), true);
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm(HOST_CHECK);
    socket.setSSLParameters(parameters);
    socket.startHandshake();
    return socket;
  }
}
