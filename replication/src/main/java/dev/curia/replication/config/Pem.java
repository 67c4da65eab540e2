package dev.curia.replication.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.base.Failures;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PublicKey;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;

/**
 * One block of a PEM file. Java's own reader is a preview, and knows no key but PKCS #8. Bouncy
 * Castle's would add half to the time that a replica takes to start.
 */
record Pem(String label, String text) {
  private static final Pattern BLOCK =
      Pattern.compile("(?s)-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END");
  private static final int SEQUENCE = 0x30;
  private static final int OCTETS = 0x04;
  private static final byte[] VERSION = {2, 1, 0};

  /** The blocks whose labels end in this way. */
  static List<Pem> in(Path file, String kind) throws IOException {
    try {
      return BLOCK
          .matcher(Files.readString(file, ISO_8859_1))
          .results()
          .map(block -> new Pem(block.group(1), block.group(2)))
          .filter(block -> block.label.endsWith(kind))
          .toList();
    } catch (IOException e) {
      throw new IOException("cannot read " + file + ": " + Failures.reason(e), e);
    }
  }

  boolean isEncrypted() {
    return label.startsWith("ENCRYPTED") || text.contains("Proc-Type:");
  }

  byte[] bytes() {
    return Base64.getMimeDecoder().decode(text);
  }

  /**
   * PKCS #8 is one of the older forms behind the name of its algorithm, which the public key has
   * too.
   */
  byte[] asPkcs8(PublicKey own) {
    if (label.equals("PRIVATE KEY")) {
      return bytes();
    }
    byte[] encoded = own.getEncoded();
    int start = encoded[1] < 0 ? 2 + (encoded[1] & 0x7F) : 2;
    byte[] algorithm = Arrays.copyOfRange(encoded, start, start + 2 + (encoded[start + 1] & 0x7F));
    return der(SEQUENCE, VERSION, algorithm, der(OCTETS, bytes()));
  }

  private static byte[] der(int tag, byte[]... parts) {
    int length = Arrays.stream(parts).mapToInt(part -> part.length).sum();
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(tag);
    if (length > 0xFF) {
      out.write(0x82);
      out.write(length >> 8);
    } else if (length > 0x7F) {
      out.write(0x81);
    }
    out.write(length);
    Arrays.stream(parts).forEach(out::writeBytes);
    return out.toByteArray();
  }
}
