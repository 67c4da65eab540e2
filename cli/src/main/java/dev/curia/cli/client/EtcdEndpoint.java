package dev.curia.cli.client;

import dev.curia.etcd.client.EtcdClient;
import dev.curia.replication.config.Address;
import dev.curia.replication.config.Credentials;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A port that serves etcd's API, and what it takes to be let in there.
 *
 * @param user whose password it is, or null for root
 */
public record EtcdEndpoint(
    Address address, @Nullable SslContext tls, @Nullable String user, @Nullable String password) {
  /** The thread of the connections that are given no other. It starts with the first. */
  private static final class Shared {
    static final EventLoopGroup LOOP =
        new MultiThreadIoEventLoopGroup(
            1, new DefaultThreadFactory("curia-client", true), NioIoHandler.newFactory());
  }

  /** Trusts the authority, or else those of the JDK, and shows the certificate if there is one. */
  public static SslContext secured(
      @Nullable Path authority, @Nullable Path certificate, @Nullable Path key) throws IOException {
    SslContextBuilder settings = Endpoint.settingsTrusting(authority);
    if ((certificate == null) != (key == null)) {
      throw new IllegalArgumentException(
          "a client's certificate and its key must be given together");
    } else if (certificate != null && key != null) {
      settings.keyManager(
          Credentials.keyOf(certificate, key), Credentials.certificatesIn(certificate));
    }
    return EtcdClient.secured(settings);
  }

  public EtcdClient connect(Duration patience) throws IOException {
    return connect(Shared.LOOP, patience);
  }

  /** Connects and logs in. */
  public EtcdClient connect(EventLoopGroup loop, Duration patience) throws IOException {
    EtcdClient client = EtcdClient.connect(loop, address, tls).waiting(patience);
    try {
      if (password != null) {
        client.logIn(user == null ? "root" : user, password);
      }
      return client;
    } catch (IOException e) {
      client.close();
      throw e;
    }
  }
}
