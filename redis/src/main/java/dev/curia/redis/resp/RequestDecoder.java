package dev.curia.redis.resp;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Finds the requests in the bytes that one client has sent so far. */
public final class RequestDecoder {
  /** The most bytes in an inline request. */
  public static final int MAX_INLINE_BYTES = 64 << 10;

  private static final int KEPT_BYTES = 128 << 10;

  private Request arrayRequest = new Request();
  private byte[] buffer = {};
  private int maxBytes = Request.MAX_BYTES;
  private int start;
  private int end;

  /** How much of an incomplete inline request is known to hold no line end. */
  private int searchedBytes;

  /** The length of the request that was returned and not yet consumed. */
  private int peekedBytes;

  /** Takes the remaining bytes. A request that was peeked must be peeked again. */
  public void append(ByteBuffer bytes) {
    int length = bytes.remaining();
    if (length > buffer.length - end) {
      int needed = buffered() + length;
      // Moving only into a buffer with room to spare keeps the cost of moving linear.
      byte[] target = needed > buffer.length * 3L / 4 ? new byte[roomFor(needed)] : buffer;
      System.arraycopy(buffer, start, target, 0, buffered());
      end = buffered();
      start = 0;
      buffer = target;
    }
    bytes.get(buffer, end, length);
    end += length;
  }

  /** A large value gets little more than it needs, but only once a good part of it has come. */
  private int roomFor(int needed) {
    int whole = arrayRequest.knownBytes() + KEPT_BYTES;
    boolean isLastStep =
        whole > needed + KEPT_BYTES && whole < 8L * needed && whole - needed > needed / 8;
    return isLastStep ? whole : needed + needed / 2;
  }

  /** Lowers the limit on the bytes of a request. */
  public void limitTo(int bytes) {
    maxBytes = bytes;
  }

  /**
   * The first request that is not consumed, or null if it is incomplete. Empty ones are skipped.
   *
   * @throws ProtocolException if the bytes are no request
   */
  public @Nullable Request peek() {
    while (start < end) {
      Request request = buffer[start] == '*' ? peekArray() : peekInline();
      if (request == null || request.count() > 0) {
        return request;
      }
      consume();
    }
    return null;
  }

  private @Nullable Request peekArray() {
    arrayRequest.limitTo(maxBytes);
    if (!arrayRequest.parse(buffer, start, end)) {
      return null;
    }
    peekedBytes = arrayRequest.encodedLength();
    return arrayRequest;
  }

  private @Nullable Request peekInline() {
    while (start + searchedBytes < end && buffer[start + searchedBytes] != '\n') {
      if (++searchedBytes > MAX_INLINE_BYTES) {
        throw new ProtocolException("too big inline request");
      }
    }
    if (start + searchedBytes == end) {
      return null;
    }
    peekedBytes = searchedBytes + 1;
    return Request.of(InlineRequest.split(buffer, start, start + searchedBytes));
  }

  /** Drops the request that {@link #peek} just returned. It stays readable until an append. */
  public void consume() {
    start += peekedBytes;
    searchedBytes = 0;
    if (buffer.length > KEPT_BYTES && buffered() < buffer.length / 8) {
      buffer = Arrays.copyOfRange(buffer, start, end);
      arrayRequest = new Request();
      start = 0;
      end = buffer.length;
    } else if (start == end) {
      start = 0;
      end = 0;
    }
  }

  /** The number of bytes not yet consumed. */
  public int buffered() {
    return end - start;
  }

  /** The memory that this decoder holds. */
  public int capacity() {
    return buffer.length + arrayRequest.capacity();
  }
}
