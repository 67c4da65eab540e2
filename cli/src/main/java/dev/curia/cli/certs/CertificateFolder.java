package dev.curia.cli.certs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.cli.certs.Authority.Identity;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;

/** The files: the authority's at the top, and for each replica a folder with all that it needs. */
final class CertificateFolder {
  private static final String PUBLIC = "rw-r--r--";
  private static final String PRIVATE = "rw-------";

  private final Path folder;
  final Path authorityCertificate;
  final Path authorityKey;

  CertificateFolder(Path folder) {
    this.folder = folder;
    authorityCertificate = folder.resolve("ca.pem");
    authorityKey = folder.resolve("ca.key");
  }

  boolean hasAuthority() {
    return Files.exists(authorityCertificate) || Files.exists(authorityKey);
  }

  Path of(String replica) {
    return folder.resolve(replica);
  }

  Identity readAuthority() throws IOException, GeneralSecurityException {
    try (InputStream certificate = Files.newInputStream(authorityCertificate);
        PEMParser key = new PEMParser(Files.newBufferedReader(authorityKey, ISO_8859_1))) {
      if (!(key.readObject() instanceof PrivateKeyInfo info)) {
        throw new IOException(authorityKey + " holds no key from 'curia certs'");
      }
      return new Identity(
          (X509Certificate)
              CertificateFactory.getInstance("X.509").generateCertificate(certificate),
          new JcaPEMKeyConverter().getPrivateKey(info));
    }
  }

  void writeAuthority(Identity authority) throws IOException {
    makePrivately(folder);
    write(authorityKey, pem(new JcaPKCS8Generator(authority.key(), null)), PRIVATE);
    write(authorityCertificate, pem(authority.certificate()), PUBLIC);
  }

  void writeReplica(String name, Identity replica) throws IOException {
    makePrivately(of(name));
    write(of(name).resolve("ca.pem"), Files.readString(authorityCertificate, ISO_8859_1), PUBLIC);
    write(of(name).resolve("key.pem"), pem(new JcaPKCS8Generator(replica.key(), null)), PRIVATE);
    write(of(name).resolve("cert.pem"), pem(replica.certificate()), PUBLIC);
  }

  private static void makePrivately(Path directory) throws IOException {
    Files.createDirectories(
        directory,
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
  }

  private static String pem(Object content) throws IOException {
    StringWriter text = new StringWriter();
    try (JcaPEMWriter writer = new JcaPEMWriter(text)) {
      writer.writeObject(content);
    }
    return text.toString();
  }

  /** A temporary file is private from the start, whatever the mode of the one that it replaces. */
  private static void write(Path file, String text, String mode) throws IOException {
    Path draft = Files.createTempFile(file.resolveSibling("."), ".curia", ".tmp");
    try {
      Files.writeString(draft, text, ISO_8859_1);
      Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString(mode));
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }
}
