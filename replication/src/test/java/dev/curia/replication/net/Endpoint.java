package dev.curia.replication.net;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.curia.replication.config.Address;
import dev.curia.replication.host.Waiting;
import io.netty.channel.EventLoop;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** Real links on a loop of their own, with heartbeats of one byte for one peer. */
final class Endpoint implements Links.Receiver, AutoCloseable {
  final List<byte[]> frames = new CopyOnWriteArrayList<>();
  final List<String> warnings = new CopyOnWriteArrayList<>();
  final AtomicInteger heartbeats = new AtomicInteger();
  final AtomicInteger hearings = new AtomicInteger();
  final AtomicInteger disconnections = new AtomicInteger();
  final Links links;
  final int port;
  volatile boolean beating = true;

  private final String peer;
  private final Semaphore thaw = new Semaphore(0);
  private final EventLoop loop =
      new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory()).next();

  @SuppressWarnings("FutureReturnValueIgnored")
  Endpoint(String name, String peer) throws IOException {
    this.peer = peer;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    links = new Links(name, loop, PeerSecurity.LOOPBACK, this);
    links.listen(new Address("127.0.0.1", port));
    loop.scheduleWithFixedDelay(this::beat, 0, 50, MILLISECONDS);
  }

  private void beat() {
    if (beating) {
      links.send(peer, new byte[1], 1, true);
    }
    links.tick();
  }

  <T> T get(Callable<T> question) {
    return loop.submit(question).syncUninterruptibly().getNow();
  }

  void run(Runnable step) {
    loop.submit(step).syncUninterruptibly();
  }

  void dial(int peersPort) {
    run(() -> links.locate(Map.of(peer, List.of("127.0.0.1:" + peersPort))));
  }

  void send(byte[] frame, boolean urgent) {
    run(() -> links.send(peer, frame, frame.length, urgent));
  }

  int version() {
    return get(() -> links.version(peer));
  }

  long queuedMicros() {
    return get(() -> links.queuedMicros(peer));
  }

  void awaitHeartbeats(int more) {
    int wanted = heartbeats.get() + more;
    Waiting.until("heartbeats", () -> heartbeats.get() >= wanted);
  }

  void freeze() {
    loop.execute(thaw::acquireUninterruptibly);
    Waiting.until("the freeze", thaw::hasQueuedThreads);
  }

  void thaw() {
    thaw.release();
  }

  @Override
  public void receive(String from, byte[] frame) {
    if (frame.length == 1) {
      heartbeats.incrementAndGet();
    } else {
      frames.add(frame);
    }
  }

  @Override
  public void hearing(String from) {
    hearings.incrementAndGet();
  }

  @Override
  public void disconnected(String from) {
    disconnections.incrementAndGet();
  }

  @Override
  public void warn(String text) {
    warnings.add(text);
  }

  @Override
  public void close() {
    if (!loop.isShuttingDown()) {
      thaw();
      run(links::close);
      loop.parent().shutdownGracefully(10, 1_000, MILLISECONDS).syncUninterruptibly();
    }
  }
}
