package dev.curia.cli.certs;

import io.netty.util.NetUtil;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Date;
import java.util.HexFormat;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.X500NameBuilder;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** Signs replicas' certificates. Every key is ECDSA on P-256. */
final class Authority {
  private static final Duration LIFETIME = Duration.ofDays(20 * 365);

  /** A host whose clock is behind must not find a new certificate not yet valid. */
  private static final Duration BACKDATING = Duration.ofDays(1);

  private static final SecureRandom RANDOM = new SecureRandom();

  private final Identity identity;

  record Identity(X509Certificate certificate, PrivateKey key) {}

  Authority(Identity identity) {
    this.identity = identity;
  }

  /** Its name is unlike any other's, so that an old and a new one can be trusted side by side. */
  static Identity create() throws GeneralSecurityException, IOException {
    KeyPair pair = newKeys();
    X500Name name = named("Curia authority " + HexFormat.of().toHexDigits(RANDOM.nextInt()));
    X509v3CertificateBuilder draft =
        draft(name, name, pair, LIFETIME)
            .addExtension(Extension.basicConstraints, true, new BasicConstraints(0))
            .addExtension(
                Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign | KeyUsage.cRLSign));
    return new Identity(signed(draft, pair.getPrivate()), pair.getPrivate());
  }

  /** Peers check the name, and clients check the hosts. */
  Identity issue(String name, Collection<String> hosts, Duration lifetime)
      throws GeneralSecurityException, IOException {
    KeyPair pair = newKeys();
    X509Certificate own = identity.certificate();
    KeyPurposeId[] purposes = {KeyPurposeId.id_kp_serverAuth, KeyPurposeId.id_kp_clientAuth};
    GeneralName[] names = hosts.stream().map(Authority::hostName).toArray(GeneralName[]::new);
    X500Name issuer = X500Name.getInstance(own.getSubjectX500Principal().getEncoded());
    X509v3CertificateBuilder draft =
        draft(issuer, named(name), pair, lifetime)
            .addExtension(Extension.basicConstraints, true, new BasicConstraints(false))
            .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
            .addExtension(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(purposes))
            .addExtension(Extension.subjectAlternativeName, false, new GeneralNames(names))
            .addExtension(
                Extension.authorityKeyIdentifier,
                false,
                new JcaX509ExtensionUtils().createAuthorityKeyIdentifier(own.getPublicKey()));
    X509Certificate issued = signed(draft, identity.key());
    issued.verify(own.getPublicKey());
    return new Identity(issued, pair.getPrivate());
  }

  private static GeneralName hostName(String host) {
    boolean numeric = NetUtil.isValidIpV4Address(host) || NetUtil.isValidIpV6Address(host);
    return new GeneralName(numeric ? GeneralName.iPAddress : GeneralName.dNSName, host);
  }

  private static KeyPair newKeys() throws GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(new ECGenParameterSpec("secp256r1"), RANDOM);
    return generator.generateKeyPair();
  }

  private static X500Name named(String commonName) {
    return new X500NameBuilder().addRDN(BCStyle.CN, commonName).build();
  }

  private static X509v3CertificateBuilder draft(
      X500Name issuer, X500Name subject, KeyPair pair, Duration lifetime)
      throws GeneralSecurityException, IOException {
    Instant now = Instant.now();
    return new JcaX509v3CertificateBuilder(
            issuer,
            new BigInteger(128, RANDOM).add(BigInteger.ONE),
            Date.from(now.minus(BACKDATING)),
            Date.from(now.plus(lifetime)),
            subject,
            pair.getPublic())
        .addExtension(
            Extension.subjectKeyIdentifier,
            false,
            new JcaX509ExtensionUtils().createSubjectKeyIdentifier(pair.getPublic()));
  }

  private static X509Certificate signed(X509v3CertificateBuilder draft, PrivateKey key)
      throws GeneralSecurityException {
    try {
      return new JcaX509CertificateConverter()
          .getCertificate(draft.build(new JcaContentSignerBuilder("SHA256withECDSA").build(key)));
    } catch (OperatorCreationException e) {
      throw new GeneralSecurityException(e.getMessage(), e);
    }
  }
}
