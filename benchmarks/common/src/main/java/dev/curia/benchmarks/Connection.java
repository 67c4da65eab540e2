package dev.curia.benchmarks;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;

/** A loopback socket that never blocks, with a buffer each way. It is its key's attachment. */
class Connection {
  private static final int BUFFER_BYTES = 1 << 20;

  final SocketChannel channel;
  final ByteBuffer in = ByteBuffer.allocateDirect(BUFFER_BYTES);
  final ByteBuffer out = ByteBuffer.allocateDirect(BUFFER_BYTES);

  Connection(int port, Selector selector) throws IOException {
    channel = SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
    channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
    channel.configureBlocking(false);
    channel.register(selector, SelectionKey.OP_READ, this);
  }

  void flush() throws IOException {
    if (out.position() > 0) {
      channel.write(out.flip());
      out.compact();
    }
  }

  /** Reads what has come, and gives the buffer, for the caller to consume and compact. */
  ByteBuffer fill() throws IOException {
    if (channel.read(in) < 0) {
      throw new EOFException();
    }
    return in.flip();
  }
}
