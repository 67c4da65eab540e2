package dev.curia.cli.lock;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Short messages between the holder and its guard. Nothing blocks, since either may be frozen.
 * Times are the host's uptime, so a message that is read late cannot extend a lease.
 */
final class GuardLink {
  /** To the guard: send TERM at the first number, and KILL at the second. */
  static final String DEADLINES = "deadlines";

  /** To the guard: start the command with this fencing token. */
  static final String START = "start";

  /** To the guard: pass on this signal. */
  static final String SIGNAL = "signal";

  /** To the holder: the command ended with this status, and its children are gone. */
  static final String EXITED = "exited";

  /** To the holder: the deadline passed, and the command and its children are gone. */
  static final String EXPIRED = "expired";

  private static final int MESSAGE_BYTES = 64;

  private final SocketChannel channel;
  private final ByteBuffer incoming = ByteBuffer.allocate(MESSAGE_BYTES);
  private boolean closed;

  GuardLink(SocketChannel channel) throws IOException {
    this.channel = channel;
    channel.configureBlocking(false);
  }

  static void removeSocket(Path socket) throws IOException {
    Files.deleteIfExists(socket);
    Files.deleteIfExists(socket.resolveSibling(""));
  }

  /** A message is dropped if the peer is dead, or has read nothing for a long time. */
  void send(String... words) {
    byte[] text = String.join(" ", words).getBytes(US_ASCII);
    try {
      channel.write(ByteBuffer.allocate(MESSAGE_BYTES).put(text).rewind());
    } catch (IOException expected) {
      // The reading side finds that out.
    }
  }

  /** Returns the words of the next message, or null if there is none now. */
  String @Nullable [] poll() {
    try {
      closed = channel.read(incoming) < 0;
    } catch (IOException e) {
      closed = true;
    }
    if (incoming.hasRemaining()) {
      return null;
    }
    String text = US_ASCII.decode(incoming.flip()).toString();
    incoming.clear();
    return text.trim().split(" ", -1);
  }

  boolean isClosed() {
    return closed;
  }
}
