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
import java.security.cert.X509Certificate;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jspecify.annotations.Nullable;

/** How links are protected: by staying on this machine, by mutual TLS, or by choice not at all. */
public final class PeerSecurity {
  /** Plain links, on loopback only. */
  public static final PeerSecurity LOOPBACK = new PeerSecurity(false, null, null, null);

  /** Plain links to anywhere. */
  public static final PeerSecurity NONE = new PeerSecurity(true, null, null, null);

  private final boolean anywhere;
  private final @Nullable SslContext dialing;
  private final @Nullable SslContext accepting;
  private final @Nullable String certifiedName;

  private PeerSecurity(
      boolean anywhere,
      @Nullable SslContext dialing,
      @Nullable SslContext accepting,
      @Nullable String certifiedName) {
    this.anywhere = anywhere;
    this.dialing = dialing;
    this.accepting = accepting;
    this.certifiedName = certifiedName;
  }

  /** Mutual TLS from PEM files. */
  public static PeerSecurity tls(Path authority, Path certificate, Path key) throws IOException {
    Credentials files = new Credentials(authority, certificate, key);
    String name = Credentials.commonName(files.read());
    try {

      SslContextBuilder dialing =
          SslContextBuilder.forClient().keyManager(certificate.toFile(), key.toFile());
      SslContextBuilder accepting =
          SslContextBuilder.forServer(certificate.toFile(), key.toFile())
              .clientAuth(ClientAuth.REQUIRE);
      SslContext dials = dialing.trustManager(authority.toFile()).protocols("TLSv1.3").build();
      SslContext accepts = accepting.trustManager(authority.toFile()).protocols("TLSv1.3").build();
      TrialHandshake.run(
          files,
          byNameAlone(dials.newEngine(ByteBufAllocator.DEFAULT)),
          accepts.newEngine(ByteBufAllocator.DEFAULT));
      return new PeerSecurity(true, dials, accepts, name);
    } catch (IllegalArgumentException e) {
      throw new IOException(
          e.getMessage() + " (PEM is expected, and a key in PKCS #8 with no passphrase)", e);
    }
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
    if (dialing != null && !name.equals(certifiedName)) {
      throw new IllegalArgumentException(
          "this replica is '%s', but its certificate's common name is '%s'"
              .formatted(name, certifiedName));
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
    SslContext context = dialed ? dialing : accepting;
    if (context != null) {
      SslHandler tls = context.newHandler(channel.alloc(), Handshakes.THREAD);
      byNameAlone(tls.engine());
      // Netty would keep a stuck link for 3 s more, to say goodbye.
      tls.setCloseNotifyFlushTimeoutMillis(1);
      channel.pipeline().addLast(tls);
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
    SslHandler tls = channel.pipeline().get(SslHandler.class);
    if (tls == null) {
      return true;
    }
    try {
      X509Certificate theirs = (X509Certificate) tls.engine().getSession().getPeerCertificates()[0];
      return name.equals(Credentials.commonName(theirs));
    } catch (SSLPeerUnverifiedException e) {
      return false;
    }
  }
}
