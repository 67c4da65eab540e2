package dev.curia.cli.client;

import dev.curia.cli.terminal.Progress;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;

/** The bytes of a live cluster's backup. */
public final class Download extends FilterInputStream {
  /** The replica writes its whole state down before it sends the first byte. */
  public static final Duration PATIENCE = Duration.ofMinutes(30);

  private long left;

  private Download(InputStream in, long size) {
    super(in);
    left = size;
  }

  /** Asks a server for Redis. Closing the result closes the connection. */
  public static InputStream open(Session session, String task) throws IOException {
    long size = session.call("CURIA", "BACKUP");
    return Progress.of(task, new Download(session.input(), size), size);
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (left == 0) {
      return -1;
    }
    int count = in.read(into, offset, (int) Math.min(left, length));
    if (count < 0) {
      throw new IOException("the replica closed the connection before the backup was whole");
    }
    left -= count;
    return count;
  }
}
