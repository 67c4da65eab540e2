package dev.curia.redis.client.connection;

import dev.curia.redis.client.push.SharedBytes;
import dev.curia.replication.machine.Encoder;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;

/**
 * What a connection has yet to give its socket. Replies go straight there, unless messages wait
 * before them. Messages are copied only as fast as the client reads.
 */
final class Output {
  private static final int SLICE_BYTES = 16 << 10;

  private final Transport transport;
  private final Shared shared;
  private Deque<SharedBytes> queue = new ArrayDeque<>(1);
  private long queuedBytes;
  private long replyBytes;

  /** How far the first message has been sent. */
  private int part;

  private int offset;

  Output(Transport transport, Shared shared) {
    this.transport = transport;
    this.shared = shared;
  }

  /** Takes a copy of the bytes. */
  void write(byte[] array, int from, int length) {
    if (length == 0) {
      return;
    } else if (queue.isEmpty()) {
      shared.statistics.outputBytes += length;
      transport.write(array, from, length);
    } else {
      add(SharedBytes.of(List.of(Arrays.copyOfRange(array, from, from + length)), null));
    }
  }

  void add(SharedBytes message) {
    queue.add(message);
    queuedBytes += message.length();
    replyBytes += message.publication() == null ? message.length() + SharedBytes.REPLY_BYTES : 0;
  }

  /** The bytes that the client has yet to read. */
  long backlogBytes() {
    return transport.backlogBytes() + queuedBytes;
  }

  /**
   * The heap that is this connection's own. Sockets hold theirs outside it, where there is more.
   */
  long heldBytes() {
    return transport.backlogBytes() / 2 + replyBytes;
  }

  /** Whether the socket would take more than {@link #flush} has given it. */
  boolean canSendMore() {
    return !queue.isEmpty() && transport.backlogBytes() < SLICE_BYTES;
  }

  /** Starts to send, with one slice of what waits. */
  void flush() {
    if (canSendMore()) {
      writeSlice();
    }
    transport.flush();
  }

  private void writeSlice() {
    Encoder slice = shared.scratch;
    slice.truncate(0);
    while (!queue.isEmpty() && slice.size() < SLICE_BYTES) {
      SharedBytes first = queue.element();
      if (!first.isVoid()) {
        byte[] bytes = first.parts().get(part);
        int length = Math.min(bytes.length - offset, SLICE_BYTES);
        slice.raw(bytes, offset, length);
        offset = offset + length == bytes.length ? 0 : offset + length;
        part += offset == 0 ? 1 : 0;
      }
      if (first.isVoid() || part == first.parts().size()) {
        removeFirst();
      }
    }
    shared.statistics.outputBytes += slice.size();
    transport.write(slice.array(), 0, slice.size());
  }

  private void removeFirst() {
    SharedBytes sent = queue.remove();
    part = 0;
    queuedBytes -= sent.length();
    replyBytes -= sent.publication() == null ? sent.length() + SharedBytes.REPLY_BYTES : 0;
    sent.release();
    if (queue.isEmpty()) {
      // The JDK's queues never give memory back.
      queue = new ArrayDeque<>(1);
    }
  }

  /** Gives the socket the last replies if that takes little, and drops the rest. */
  void close(boolean afterSending) {
    while (afterSending && !queue.isEmpty() && queuedBytes <= 4 * SLICE_BYTES) {
      writeSlice();
    }
    while (!queue.isEmpty()) {
      removeFirst();
    }
    transport.close(afterSending);
  }
}
