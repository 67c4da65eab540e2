package dev.curia.replication.host;

import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** A replica's three PEM files, and the checks that name a mistake in them at its start. */
public record Credentials(Path authority, Path certificate, Path key) {
  /** Several times what a handshake takes. */
  private static final int HANDSHAKE_STEPS = 100;

  private static final int HANDSHAKE_BYTES = 128 << 10;

  /** Reads the replica's own certificate, and checks that all three files can be read. */
  public X509Certificate read() throws IOException {
    readCertificate(authority);
    open(key).close();
    X509Certificate own = readCertificate(certificate);
    try {
      own.checkValidity();
    } catch (CertificateException e) {
      throw new IOException(
          "%s is valid only from %s to %s; renew it, or set the clock right"
              .formatted(
                  certificate, own.getNotBefore().toInstant(), own.getNotAfter().toInstant()),
          e);
    }
    return own;
  }

  private static X509Certificate readCertificate(Path file) throws IOException {
    try (InputStream in = open(file)) {
      return (X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(in);
    } catch (CertificateException e) {
      throw new IOException(file + " holds no certificate in PEM", e);
    }
  }

  private static InputStream open(Path file) throws IOException {
    try {
      return Files.newInputStream(file);
    } catch (IOException e) {
      throw new IOException("cannot read " + file + ": " + FileVolume.reason(e), e);
    }
  }

  /** Shakes hands with itself, in memory. Whatever fails here would fail with every peer. */
  void tryOut(SslContext dialing, SslContext accepting) throws IOException {
    SSLEngine dialer = dialing.newEngine(ByteBufAllocator.DEFAULT);
    SSLEngine listener = accepting.newEngine(ByteBufAllocator.DEFAULT);
    ByteBuffer toDialer = ByteBuffer.allocate(HANDSHAKE_BYTES);
    ByteBuffer toListener = ByteBuffer.allocate(HANDSHAKE_BYTES);
    try {
      dialer.beginHandshake();
      listener.beginHandshake();
      for (int step = 0; step < HANDSHAKE_STEPS; step++) {
        advance(dialer, toDialer, toListener);
        advance(listener, toListener, toDialer);
      }
    } catch (SSLException e) {
      throw new IOException(explained(e), e);
    }
  }

  private static void advance(SSLEngine end, ByteBuffer in, ByteBuffer out) throws SSLException {
    switch (end.getHandshakeStatus()) {
      case NEED_WRAP -> end.wrap(ByteBuffer.allocate(0), out);
      case NEED_TASK -> end.getDelegatedTask().run();
      case NEED_UNWRAP -> {
        end.unwrap(in.flip(), ByteBuffer.allocate(end.getSession().getApplicationBufferSize()));
        in.compact();
      }
      default -> {}
    }
  }

  private String explained(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof CertificateException) {
        return "%s is not signed by an authority in %s for both server and client use (%s)"
            .formatted(certificate, authority, cause.getMessage());
      }
    }
    return key + " is not the key of " + certificate;
  }

  static @Nullable String commonName(X509Certificate certificate) {
    try {
      return new LdapName(certificate.getSubjectX500Principal().getName())
          .getRdns().stream()
              .filter(part -> part.getType().equals("CN"))
              .map(part -> part.getValue().toString())
              .findFirst()
              .orElse(null);
    } catch (InvalidNameException e) {
      return null;
    }
  }
}
