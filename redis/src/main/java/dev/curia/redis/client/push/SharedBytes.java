package dev.curia.redis.client.push;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Bytes for one or many connections, which none of them copies until its socket has room.
 *
 * @param parts the bytes, in order
 * @param publication what it is a message of, if many may share it
 */
public record SharedBytes(List<byte[]> parts, long length, @Nullable Publication publication) {
  /** What a connection holds for a message that it has yet to send. */
  static final int REFERENCE_BYTES = 12;

  /** What a waiting reply takes beyond its bytes. */
  public static final int REPLY_BYTES = 96;

  public static SharedBytes of(List<byte[]> parts, @Nullable Publication publication) {
    long length = 0;
    for (byte[] part : parts) {
      length += part.length;
    }
    return new SharedBytes(parts, length, publication);
  }

  /** Whether the request that published it was taken back. */
  public boolean isVoid() {
    return publication != null && publication.isVoid();
  }

  public void release() {
    if (publication != null) {
      publication.release();
    }
  }
}
