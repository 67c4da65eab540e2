package dev.curia.replication.net;

import dev.curia.replication.config.Credentials;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.cert.CertificateException;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;

/**
 * A replica shakes hands with itself, in memory. Whatever fails here would fail with every peer.
 */
final class TrialHandshake {
  /** Several times what a handshake takes. */
  private static final int HANDSHAKE_STEPS = 100;

  private static final int HANDSHAKE_BYTES = 128 << 10;

  private TrialHandshake() {}

  static void run(Credentials files, SSLEngine dialer, SSLEngine listener) throws IOException {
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
      throw new IOException(explained(files, e), e);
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

  private static String explained(Credentials files, Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof CertificateException) {
        return "%s is not signed by an authority in %s for both server and client use (%s)"
            .formatted(files.certificate(), files.authority(), cause.getMessage());
      }
    }
    return files.key() + " is not the key of " + files.certificate();
  }
}
