package dev.curia.benchmarks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Selector;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;

/**
 * Put and a linearizable Range, on one connection. It writes just the frames of HTTP/2 that those
 * need, since a real client would take most of the processor from the servers beside it.
 */
public final class EtcdDriver implements Driver {
  // Types of frames, and their flags.
  private static final int DATA = 0;
  private static final int HEADERS = 1;
  private static final int RESET = 3;
  private static final int SETTINGS = 4;
  private static final int PING = 6;
  private static final int GOAWAY = 7;
  private static final int WINDOW_UPDATE = 8;
  private static final int END_STREAM = 1;
  private static final int ACK = 1;
  private static final int END_HEADERS = 4;

  private static final int FRAME_HEADER_BYTES = 9;
  private static final int GRPC_PREFIX_BYTES = 5;
  private static final int RANGE_BYTES = 2 + Data.KEY_BYTES;
  private static final int PUT_BYTES = RANGE_BYTES + 2 + Data.VALUE_BYTES;

  // In HPACK: POST, http, and the name of the path.
  private static final String PUT = "\203\206\004" + literal("/etcdserverpb.KV/Put");
  private static final String RANGE = "\203\206\004" + literal("/etcdserverpb.KV/Range");

  /** The first request enters these in the server's table, and later ones name their places. */
  private static final String COMMON_HEADERS =
      "\101"
          + literal("127.0.0.1")
          + "\137"
          + literal("application/grpc")
          + "\100"
          + literal("te")
          + literal("trailers");

  private static final byte[] LATER_PUT = bytes(PUT + "\300\277\276");
  private static final byte[] LATER_RANGE = bytes(RANGE + "\300\277\276");

  private final Queue<Call> unsent = new ArrayDeque<>();
  private final Map<Integer, Call> streams = new HashMap<>();
  private Selector selector;
  private Connection connection;
  private Replies replies;
  private int nextStream = 1;
  private long window = 65_535;
  private int unacknowledgedBytes;

  private static final class Call {
    final int slot;
    final boolean reads;
    final int key;
    int responseBytes;

    Call(int slot, boolean reads, int key) {
      this.slot = slot;
      this.reads = reads;
      this.key = key;
    }
  }

  private static String literal(String text) {
    return (char) text.length() + text;
  }

  private static byte[] bytes(String text) {
    return text.getBytes(ISO_8859_1);
  }

  private ByteBuffer frame(int length, int type, int flags, int stream) {
    return connection.out.putInt((length << 8) | type).put((byte) flags).putInt(stream);
  }

  @Override
  public void connect(List<Integer> ports, Replies replies) throws IOException {
    this.replies = replies;
    selector = Selector.open();
    connection = new Connection(ports.get(0), selector);
    connection.out.put(bytes("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"));
    frame(0, SETTINGS, 0, 0);
    frame(4, WINDOW_UPDATE, 0, 0).putInt(1 << 30);
  }

  @Override
  public void send(int slot, Operation operation, int key) {
    unsent.add(new Call(slot, operation.reads(), key));
  }

  @Override
  public void poll() throws IOException {
    while (!unsent.isEmpty() && window >= GRPC_PREFIX_BYTES + PUT_BYTES) {
      write(unsent.remove());
    }
    connection.flush();
    if (selector.select(key -> {}, 1) == 0) {
      return;
    }
    ByteBuffer in = connection.fill();
    while (in.remaining() >= FRAME_HEADER_BYTES
        && in.remaining() >= FRAME_HEADER_BYTES + (in.getInt(in.position()) >>> 8)) {
      int lengthAndType = in.getInt();
      int length = lengthAndType >>> 8;
      read(length, lengthAndType & 0xFF, in.get(), in.getInt(), in);
      in.position(in.position() + length);
    }
    in.compact();
  }

  private void write(Call call) {
    byte[] headers = call.reads ? LATER_RANGE : LATER_PUT;
    if (nextStream == 1) {
      headers = bytes((call.reads ? RANGE : PUT) + COMMON_HEADERS);
    }
    frame(headers.length, HEADERS, END_HEADERS, nextStream).put(headers);
    int length = call.reads ? RANGE_BYTES : PUT_BYTES;
    ByteBuffer out = frame(GRPC_PREFIX_BYTES + length, DATA, END_STREAM, nextStream);
    // The key is field 1 of both messages, and the value is field 2.
    out.put((byte) 0)
        .putInt(length)
        .put((byte) 0x0A)
        .put((byte) Data.KEY_BYTES)
        .put(Data.key(call.key));
    if (!call.reads) {
      out.put((byte) 0x12).put((byte) Data.VALUE_BYTES).put(Data.value(call.key));
    }
    window -= GRPC_PREFIX_BYTES + length;
    streams.put(nextStream, call);
    nextStream += 2;
  }

  /** Handles a frame, whose payload starts at the buffer's position. */
  private void read(int length, int type, int flags, int stream, ByteBuffer in) throws IOException {
    if (type == DATA) {
      Call call = streams.get(stream);
      if (call != null) {
        call.responseBytes += length;
      }
      unacknowledgedBytes += length;
      if (unacknowledgedBytes > 1 << 24) {
        frame(4, WINDOW_UPDATE, 0, 0).putInt(unacknowledgedBytes);
        unacknowledgedBytes = 0;
      }
    } else if (type == RESET || (type == HEADERS && (flags & END_STREAM) != 0)) {
      Call call = streams.remove(stream);
      if (call != null) {
        // A call that fails has trailers alone, and no message.
        replies.done(
            call.slot,
            type == HEADERS && call.responseBytes > (call.reads ? PUT_BYTES : GRPC_PREFIX_BYTES));
      }
    } else if (type == SETTINGS && (flags & ACK) == 0) {
      frame(0, SETTINGS, ACK, 0);
    } else if (type == PING && (flags & ACK) == 0) {
      frame(8, PING, ACK, 0).putLong(in.getLong(in.position()));
    } else if (type == WINDOW_UPDATE && stream == 0) {
      window += in.getInt(in.position());
    } else if (type == GOAWAY) {
      throw new IOException("the server is closing the connection");
    }
  }
}
