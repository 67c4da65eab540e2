package dev.curia.replication.config;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.List;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import org.jspecify.annotations.Nullable;

/** A replica's three PEM files, and the checks that name a mistake in them at its start. */
public record Credentials(Path authority, Path certificate, Path key) {

  /** Reads the replica's own certificate, and checks that all three files can be read. */
  public X509Certificate read() throws IOException {
    certificatesIn(authority);
    X509Certificate own = certificatesIn(certificate).getFirst();
    keyOf(certificate, key);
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

  /** The private key of a certificate, from a PEM file in PKCS #8, PKCS #1 or SEC 1. */
  public static PrivateKey keyOf(Path certificate, Path file) throws IOException {
    PublicKey own = certificatesIn(certificate).getFirst().getPublicKey();
    List<Pem> keys = Pem.in(file, "PRIVATE KEY");
    if (keys.isEmpty()) {
      throw new IOException(file + " holds no private key in PEM");
    } else if (keys.getFirst().isEncrypted()) {
      throw new IOException(
          file + " needs a passphrase; 'openssl pkey' writes the key without one");
    }
    try {
      return KeyFactory.getInstance(own.getAlgorithm())
          .generatePrivate(new PKCS8EncodedKeySpec(keys.getFirst().asPkcs8(own)));
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw new IOException(file + " is not the key of " + certificate, e);
    }
  }

  /** The certificates in a PEM file, of which there must be one at least. */
  public static List<X509Certificate> certificatesIn(Path file) throws IOException {
    try {
      List<X509Certificate> all = new ArrayList<>();
      for (Pem block : Pem.in(file, "CERTIFICATE")) {
        all.add(
            (X509Certificate)
                CertificateFactory.getInstance("X.509")
                    .generateCertificate(new ByteArrayInputStream(block.bytes())));
      }
      if (all.isEmpty()) {
        throw new CertificateException("the file is empty");
      }
      return all;
    } catch (CertificateException | IllegalArgumentException e) {
      throw new IOException(file + " holds no certificate in PEM", e);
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
