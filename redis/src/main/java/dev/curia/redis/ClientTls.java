package dev.curia.redis;

import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.nio.file.Path;

/** Reads the certificate that clients are shown. */
final class ClientTls {
  private ClientTls() {}

  static SslContext load(Path certificateChain, Path privateKey) throws IOException {
    try {
      return SslContextBuilder.forServer(certificateChain.toFile(), privateKey.toFile()).build();
    } catch (IllegalArgumentException unusable) {
      throw new IOException(
          "cannot use TLS for clients: "
              + unusable.getMessage()
              + " (PEM is expected, and a key in PKCS #8 with no passphrase)",
          unusable);
    }
  }
}
