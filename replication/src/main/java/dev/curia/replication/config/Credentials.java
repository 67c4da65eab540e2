package dev.curia.replication.config;

import dev.curia.base.Failures;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import org.jspecify.annotations.Nullable;

/** A replica's three PEM files, and the checks that name a mistake in them at its start. */
public record Credentials(Path authority, Path certificate, Path key) {

  /** Reads the replica's own certificate, and checks that all three files can be read. */
  public X509Certificate read() throws IOException {
    certificatesIn(authority);
    open(key).close();
    X509Certificate own = certificatesIn(certificate).getFirst();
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

  /** Says why Netty could not read a key. It reads the older forms only with Bouncy Castle. */
  public static IOException unreadable(Path key, IllegalArgumentException cause) {
    return new IOException(
        key
            + " holds no private key that can be read: it must be in PEM, with no passphrase, and outside the curia command in PKCS #8 unless bcpkix is on the class path",
        cause);
  }

  /** The certificates in a PEM file, of which there must be one at least. */
  public static List<X509Certificate> certificatesIn(Path file) throws IOException {
    try (InputStream in = open(file)) {
      var all = CertificateFactory.getInstance("X.509").generateCertificates(in);
      if (all.isEmpty()) {
        throw new CertificateException("the file is empty");
      }
      return all.stream().map(X509Certificate.class::cast).toList();
    } catch (CertificateException e) {
      throw new IOException(file + " holds no certificate in PEM", e);
    }
  }

  private static InputStream open(Path file) throws IOException {
    try {
      return Files.newInputStream(file);
    } catch (IOException e) {
      throw new IOException("cannot read " + file + ": " + Failures.reason(e), e);
    }
  }

  /** The common name of its subject, if it has one. */
  public static @Nullable String commonName(X509Certificate certificate) {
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
