package dev.curia.etcd.backend;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Base64;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * Makes and checks tokens, which are signed and not stored. A signature covers the password or its
 * hash, so a token ends with the password that it was given for.
 */
final class Tokens {
  private static final String ALGORITHM = "HmacSHA256";
  private static final long LIFETIME_MICROS = Duration.ofDays(1).toSeconds() * 1_000_000;

  private Tokens() {}

  /** What a token says, before its signature is checked. */
  record Claim(String user, long expiryMicros) {
    static Claim from(String user, long nowMicros) {
      return new Claim(user, nowMicros + LIFETIME_MICROS);
    }

    static @Nullable Claim in(String token) {
      String[] parts = token.split("\\.", 3);
      try {
        return parts.length < 3
            ? null
            : new Claim(
                new String(Base64.getUrlDecoder().decode(parts[0]), UTF_8),
                Long.parseLong(parts[1]));
      } catch (IllegalArgumentException malformed) {
        return null;
      }
    }
  }

  static String sign(Claim claim, ByteString secret, String credential) {
    Base64.Encoder base64 = Base64.getUrlEncoder().withoutPadding();
    String head =
        base64.encodeToString(claim.user().getBytes(UTF_8)) + "." + claim.expiryMicros() + ".";
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(new SecretKeySpec(secret.toByteArray(), ALGORITHM));
      return head + base64.encodeToString(mac.doFinal((head + credential).getBytes(UTF_8)));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** In a time that does not tell where they differ. */
  static boolean areEqual(String given, String secret) {
    return MessageDigest.isEqual(given.getBytes(UTF_8), secret.getBytes(UTF_8));
  }
}
