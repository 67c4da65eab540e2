package dev.curia.replication.net;

import dev.curia.replication.config.Address;
import dev.curia.replication.config.Credentials;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jspecify.annotations.Nullable;

/** How links are protected: by staying on this machine, by mutual TLS, or by choice not at all. */
public final class PeerSecurity {
  /** Plain links, on loopback only. */
  public static final PeerSecurity LOOPBACK = new PeerSecurity(false, null);

  /** Plain links to anywhere. */
  public static final PeerSecurity NONE = new PeerSecurity(true, null);

  private final boolean anywhere;
  private volatile @Nullable Tls tls;

  private record Tls(
      Credentials files, SslContext dialing, SslContext accepting, @Nullable String certifiedName) {
    void requireName(@Nullable String name) {
      if (name == null || !name.equals(certifiedName)) {
        throw new IllegalArgumentException(
            "this replica is '%s', but its certificate's common name is '%s'"
                .formatted(name, certifiedName));
      }
    }
  }

  private PeerSecurity(boolean anywhere, @Nullable Tls tls) {
    this.anywhere = anywhere;
    this.tls = tls;
  }

  /** Mutual TLS from PEM files. */
  public static PeerSecurity tls(Path authority, Path certificate, Path key) throws IOException {
    return new PeerSecurity(true, load(new Credentials(authority, certificate, key)));
  }

  /** Reads the files again, for later links. If it throws, nothing has changed. */
  public void reload() throws IOException {
    Tls old = tls;
    if (old != null) {
      Tls fresh = load(old.files);
      fresh.requireName(old.certifiedName);
      tls = fresh;
    }
  }

  private static Tls load(Credentials files) throws IOException {
    String name = Credentials.commonName(files.read());
    List<X509Certificate> trusted = Credentials.certificatesIn(files.authority());
    List<X509Certificate> chain = Credentials.certificatesIn(files.certificate());
    PrivateKey key = Credentials.keyOf(files.certificate(), files.key());
    SslContext dials =
        SslContextBuilder.forClient()
            .keyManager(key, chain)
            .trustManager(trusted)
            .protocols("TLSv1.3")
            .build();
    SslContext accepts =
        SslContextBuilder.forServer(key, chain)
            .clientAuth(ClientAuth.REQUIRE)
            .trustManager(trusted)
            .protocols("TLSv1.3")
            .build();
    TrialHandshake.run(
        files,
        byNameAlone(dials.newEngine(ByteBufAllocator.DEFAULT)),
        accepts.newEngine(ByteBufAllocator.DEFAULT));
    return new Tls(files, dials, accepts, name);
  }

  /** A peer proves its name, and not its address, which may differ from each replica's view. */
  private static SSLEngine byNameAlone(SSLEngine engine) {
    SSLParameters parameters = engine.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("");
    engine.setSSLParameters(parameters);
    return engine;
  }

  /** Throws unless peers would believe this replica to have this name. */
  public void requireName(String name) {
    Tls current = tls;
    if (current != null) {
      current.requireName(name);
    }
  }

  /** Throws unless links may go to this address. It may block. */
  public void require(Address address) {
    if (!anywhere && !address.isLoopback()) {
      throw new IllegalArgumentException(
          address + " is beyond loopback, where peers need TLS certificates or 'insecure'");
    }
  }

  boolean allows(InetSocketAddress address) {
    return anywhere || address.getAddress().isLoopbackAddress();
  }

  void protect(Channel channel, boolean dialed) {
    Tls current = tls;
    if (current != null) {
      SslHandler handler =
          (dialed ? current.dialing : current.accepting)
              .newHandler(channel.alloc(), Handshakes.THREAD);
      byNameAlone(handler.engine());
      // Netty would keep a stuck link for 3 s more, to say goodbye.
      handler.setCloseNotifyFlushTimeoutMillis(1);
      channel.pipeline().addLast(handler);
    }
  }

  /**
   * Does the sums of handshakes, which would hold up the loop. The links' limit bounds its queue.
   */
  private static final class Handshakes {
    static final Executor THREAD =
        Executors.newSingleThreadExecutor(new DefaultThreadFactory("curia-peer-tls", true));
  }

  /** Whether the other end's certificate, if links have any, has this common name. */
  boolean proves(Channel channel, String name) {
    SslHandler handler = channel.pipeline().get(SslHandler.class);
    if (handler == null) {
      return true;
    }
    try {
      X509Certificate theirs =
          (X509Certificate) handler.engine().getSession().getPeerCertificates()[0];
      return name.equals(Credentials.commonName(theirs));
    } catch (SSLPeerUnverifiedException e) {
      return false;
    }
  }
}
