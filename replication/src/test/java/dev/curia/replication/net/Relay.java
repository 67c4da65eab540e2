package dev.curia.replication.net;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** A proxy on loopback that can be slow, or a black hole. */
final class Relay implements AutoCloseable {
  final AtomicInteger accepted = new AtomicInteger();

  /** The connections that the end which dialed has closed. */
  final AtomicInteger ended = new AtomicInteger();

  volatile long bytesPerSecond = Long.MAX_VALUE;

  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();

  /** Connections up to this number carry nothing ever again, not even their end. */
  private volatile int lastLost;

  Relay(int target) throws IOException {
    new Thread(() -> accept(target)).start();
  }

  int port() {
    return listener.getLocalPort();
  }

  void cut() {
    lastLost = Integer.MAX_VALUE;
  }

  void heal() {
    lastLost = accepted.get();
  }

  private void accept(int target) {
    try {
      while (true) {
        Socket near = kept(listener.accept());
        Socket far = kept(new Socket(InetAddress.getLoopbackAddress(), target));
        int number = accepted.incrementAndGet();
        new Thread(() -> copy(number, far, near)).start();
        new Thread(
                () -> {
                  copy(number, near, far);
                  ended.incrementAndGet();
                })
            .start();
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  private Socket kept(Socket socket) throws IOException {
    sockets.add(socket);
    socket.setTcpNoDelay(true);
    return socket;
  }

  private void copy(int number, Socket from, Socket to) {
    byte[] buffer = new byte[16 << 10];
    try {
      for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
        if (number > lastLost) {
          to.getOutputStream().write(buffer, 0, count);
          LockSupport.parkNanos(count * 1_000_000_000L / bytesPerSecond);
        }
      }
      if (number > lastLost) {
        to.shutdownOutput();
      }
    } catch (IOException reset) {
      // The other direction ends by itself.
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket socket : sockets) {
      socket.close();
    }
  }
}
