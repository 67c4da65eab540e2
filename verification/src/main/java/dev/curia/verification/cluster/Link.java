package dev.curia.verification.cluster;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;

/** A TCP proxy on loopback, whose traffic can be delayed, limited or silently held up. */
public final class Link implements AutoCloseable {
  private static final int CHUNK_BYTES = 64 << 10;
  private static final int CHUNKS_IN_FLIGHT = 4096;

  /** No bytes mark the end of the stream. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Chunk(byte[] bytes, long dueNanos) {}

  private interface Task {
    void run() throws IOException, InterruptedException;
  }

  private final ServerSocket listener;
  private final IntSupplier targetPort;
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final Throttle outward = new Throttle();
  private final Throttle homeward = new Throttle();
  private volatile long delayNanos;
  private boolean cut;

  /** Starts to forward to the port, which is looked up for each connection. */
  public Link(IntSupplier targetPort) {
    this.targetPort = targetPort;
    try {
      listener = new ServerSocket(Ports.free(), 50, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    spawn(this::accept, () -> {});
  }

  /** The port to connect to. */
  public int port() {
    return listener.getLocalPort();
  }

  /** Lets nothing through, not even a close. As on a real network, the bytes arrive if it heals. */
  public synchronized void cut() {
    cut = true;
  }

  /** Ends a cut. */
  public synchronized void heal() {
    cut = false;
    notifyAll();
  }

  /** Delays each direction by this much. */
  public void delay(Duration oneWay) {
    delayNanos = oneWay.toNanos();
  }

  /** Limits each direction. Connections made from now on also buffer little, and so push back. */
  public void limit(long bitsPerSecond) {
    outward.limit(bitsPerSecond);
    homeward.limit(bitsPerSecond);
  }

  /** Breaks the present connections and loses what was on its way. */
  public void reset() {
    sockets.forEach(this::drop);
  }

  @Override
  public void close() {
    try {
      listener.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    reset();
    heal();
  }

  private void accept() throws IOException {
    while (!listener.isClosed()) {
      Socket near = listener.accept();
      sockets.add(near);
      spawn(() -> connect(near), () -> drop(near));
    }
  }

  private void connect(Socket near) throws IOException, InterruptedException {
    awaitWhole();
    var far = new Socket(InetAddress.getLoopbackAddress(), targetPort.getAsInt());
    sockets.add(far);
    spawn(() -> forward(far, near, homeward), () -> drop(near));
    try {
      forward(near, far, outward);
    } finally {
      drop(far);
    }
  }

  private void forward(Socket from, Socket to, Throttle throttle)
      throws IOException, InterruptedException {
    if (throttle.isLimited()) {
      from.setReceiveBufferSize(2 * CHUNK_BYTES);
    }
    BlockingQueue<Chunk> wire = new LinkedBlockingQueue<>(CHUNKS_IN_FLIGHT);
    Thread reader = spawn(() -> read(from, throttle, wire), () -> {});
    try {
      to.setTcpNoDelay(true);
      while (true) {
        Chunk chunk = wire.take();
        TimeUnit.NANOSECONDS.sleep(chunk.dueNanos - System.nanoTime());
        awaitWhole();
        if (chunk.bytes.length == 0) {
          return;
        }
        to.getOutputStream().write(chunk.bytes);
      }
    } finally {
      reader.interrupt();
    }
  }

  private void read(Socket from, Throttle throttle, BlockingQueue<Chunk> wire)
      throws InterruptedException {
    byte[] buffer = new byte[CHUNK_BYTES];
    int length;
    do {
      try {
        length = Math.max(0, from.getInputStream().read(buffer));
      } catch (IOException broken) {
        length = 0;
      }
      throttle.carry(length);
      wire.put(new Chunk(Arrays.copyOf(buffer, length), System.nanoTime() + delayNanos));
    } while (length > 0);
  }

  private synchronized void awaitWhole() throws InterruptedException {
    while (cut) {
      wait();
    }
  }

  private void drop(Socket socket) {
    sockets.remove(socket);
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Thread spawn(Task task, Runnable atEnd) {
    Runnable body =
        () -> {
          try {
            task.run();
          } catch (IOException | InterruptedException expected) {
            // Connections break all the time in these tests.
          } finally {
            atEnd.run();
          }
        };
    var thread = new Thread(body, "link");
    thread.setDaemon(true);
    thread.start();
    return thread;
  }
}
