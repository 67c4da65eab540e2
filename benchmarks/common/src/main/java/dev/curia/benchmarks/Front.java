package dev.curia.benchmarks;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/**
 * A thin, pipelined server in front of a library peer.
 *
 * <p>A request is an operation's letter, an int32 slot, a key and for a write a value. A reply is
 * the slot, a byte for success, a length and a value. Batched requests that come in one read of the
 * socket share one log entry, or one ReadIndex.
 */
public abstract class Front {
  private static final int REQUEST_HEADER_BYTES = 5;

  /** Replicates input for {@link Store#apply}, and tells whether that worked. */
  protected abstract void write(byte[] writes, Consumer<Boolean> done);

  /** Gives what {@link Store#read} does, linearizably, or null at a failure. */
  protected abstract void read(byte[] keys, Consumer<byte[]> done);

  /** Tells the script, which reads the replicas' output. */
  public static void announceLeader() {
    System.out.println("IS_LEADER " + System.currentTimeMillis());
  }

  protected final void serve(int port) throws IOException {
    try (ServerSocket listener = new ServerSocket(port, 0, InetAddress.getLoopbackAddress())) {
      while (true) {
        Socket socket = listener.accept();
        socket.setTcpNoDelay(true);
        Client client = new Client(socket);
        new Thread(client::readRequests).start();
        new Thread(client::writeReplies).start();
      }
    }
  }

  private final class Client {
    private final Socket socket;
    private ByteBuffer replies = ByteBuffer.allocate(1 << 20);
    private boolean isClosed;

    Client(Socket socket) {
      this.socket = socket;
    }

    void readRequests() {
      ByteBuffer in = ByteBuffer.allocate(1 << 18);
      try (InputStream stream = socket.getInputStream()) {
        for (int count; (count = stream.read(in.array(), in.position(), in.remaining())) > 0; ) {
          in.position(in.position() + count).flip();
          while (in.hasRemaining() && takeBatch(in)) {}
          in.compact();
        }
      } catch (IOException gone) {
        // The client has ended.
      }
      synchronized (this) {
        isClosed = true;
        notifyAll();
      }
    }

    /** Tells whether there was a whole request. */
    private boolean takeBatch(ByteBuffer in) {
      byte letter = in.get(in.position());
      Operation operation = Operation.of(letter);
      int length = operation.reads() ? Data.KEY_BYTES : Store.WRITE_BYTES;
      int stride = REQUEST_HEADER_BYTES + length;
      int most =
          Math.min(
              in.remaining() / stride, Character.isUpperCase(letter) ? Operation.MAX_BATCH : 1);
      int count = 0;
      while (count < most && in.get(in.position() + count * stride) == letter) {
        count++;
      }
      if (count == 0) {
        return false;
      }
      int[] slots = new int[count];
      byte[] batch = new byte[count * length];
      for (int i = 0; i < count; i++) {
        slots[i] = in.position(in.position() + 1).getInt();
        in.get(batch, i * length, length);
      }
      if (operation.reads()) {
        read(batch, results -> reply(slots, results != null, results));
      } else {
        write(batch, succeeded -> reply(slots, succeeded, null));
      }
      return true;
    }

    private synchronized void reply(int[] slots, boolean succeeded, byte[] results) {
      for (int i = 0; i < slots.length && !isClosed; i++) {
        replies.putInt(slots[i]).put((byte) (succeeded ? 1 : 0));
        if (results == null) {
          replies.put((byte) 0);
        } else {
          replies.put(results, i * Store.RESULT_BYTES, 1 + results[i * Store.RESULT_BYTES]);
        }
      }
      notifyAll();
    }

    void writeReplies() {
      try {
        OutputStream stream = socket.getOutputStream();
        for (ByteBuffer out = swap(ByteBuffer.allocate(1 << 20));
            out.position() > 0;
            out = swap(out.clear())) {
          stream.write(out.array(), 0, out.position());
        }
      } catch (IOException | InterruptedException gone) {
        // The client has ended.
      }
    }

    /** Waits for replies, and leaves an empty buffer in their place. */
    private synchronized ByteBuffer swap(ByteBuffer empty) throws InterruptedException {
      while (replies.position() == 0 && !isClosed) {
        wait();
      }
      ByteBuffer full = replies;
      replies = empty;
      return full;
    }
  }
}
