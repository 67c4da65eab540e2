package dev.curia.replication.host;

import io.netty.channel.Channel;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jspecify.annotations.Nullable;

/** How links are protected: by staying on this machine, by mutual TLS, or by choice not at all. */
public final class PeerSecurity {
  /** Plain links, on loopback only. */
  public static final PeerSecurity LOOPBACK = new PeerSecurity(false, null, null);

  /** Plain links to anywhere. */
  public static final PeerSecurity NONE = new PeerSecurity(true, null, null);

  private final boolean anywhere;
  private final @Nullable SslContext dialing;
  private final @Nullable SslContext accepting;

  private PeerSecurity(
      boolean anywhere, @Nullable SslContext dialing, @Nullable SslContext accepting) {
    this.anywhere = anywhere;
    this.dialing = dialing;
    this.accepting = accepting;
  }

  /** Mutual TLS from PEM files. */
  public static PeerSecurity tls(Path authority, Path certificate, Path key) throws IOException {
    for (Path file : List.of(authority, certificate, key)) {
      if (!Files.isReadable(file)) {
        throw new IOException("cannot read " + file + ": it is missing, or permission is denied");
      }
    }
    try {
      // A peer proves its name, not its address, which may differ from each replica's view.
      SslContextBuilder dialing =
          SslContextBuilder.forClient()
              .keyManager(certificate.toFile(), key.toFile())
              .endpointIdentificationAlgorithm(null);
      SslContextBuilder accepting =
          SslContextBuilder.forServer(certificate.toFile(), key.toFile())
              .clientAuth(ClientAuth.REQUIRE);
      return new PeerSecurity(
          true,
          dialing.trustManager(authority.toFile()).protocols("TLSv1.3").build(),
          accepting.trustManager(authority.toFile()).protocols("TLSv1.3").build());
    } catch (IllegalArgumentException e) {
      throw new IOException(e.getMessage(), e);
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
      channel.pipeline().addLast(context.newHandler(channel.alloc()));
    }
  }

  /** Whether the other end's certificate, if links have any, has this common name. */
  boolean proves(Channel channel, String name) {
    SslHandler tls = channel.pipeline().get(SslHandler.class);
    if (tls == null) {
      return true;
    }
    try {
      X509Certificate theirs = (X509Certificate) tls.engine().getSession().getPeerCertificates()[0];
      return new LdapName(theirs.getSubjectX500Principal().getName())
          .getRdns().stream()
              .anyMatch(part -> part.getType().equals("CN") && name.equals(part.getValue()));
    } catch (SSLPeerUnverifiedException | InvalidNameException e) {
      return false;
    }
  }
}
