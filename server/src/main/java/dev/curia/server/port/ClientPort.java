package dev.curia.server.port;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.management.UnixOperatingSystemMXBean;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.ServerChannel;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioChannelOption;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;

/** The socket that clients connect to. It is bound first, so that a taken port is known early. */
public final class ClientPort {
  private static final int BACKLOG = 4096;

  /** As in Redis. The system's two hours are longer than a NAT remembers an idle subscriber. */
  private static final int KEEPALIVE_SECONDS = 300;

  private static final int KEEPALIVE_PROBES = 3;

  /** For the log, checkpoints, backups, peers and strangers at their port, metrics, and the JVM. */
  private static final int RESERVED_DESCRIPTORS = 320;

  /** The most sockets that clients may have in this process, with those that are being closed. */
  public static final int MAX_SOCKETS = maxSockets();

  private static final AtomicInteger SOCKETS = new AtomicInteger();

  /**
   * Does the sums of handshakes, which would hold up the loop. The limit on sockets bounds its
   * queue.
   */
  private static final Executor HANDSHAKES =
      Executors.newSingleThreadExecutor(new DefaultThreadFactory("curia-client-tls", true));

  private final ServerSocketChannel socket;
  private final InetSocketAddress address;

  private final int ioThreads;
  private final @Nullable TlsFiles tlsFiles;
  private volatile @Nullable SslContext tls;

  /** Makes settings for TLS from files that may change. */
  public interface TlsFiles {
    SslContext read() throws IOException;
  }

  public ClientPort(InetSocketAddress wanted, int ioThreads, @Nullable TlsFiles tlsFiles)
      throws IOException {
    this.ioThreads = ioThreads;
    this.tlsFiles = tlsFiles;
    reloadTls();
    String problem = "cannot listen for clients on " + NetUtil.toSocketAddressString(wanted) + ": ";
    if (wanted.isUnresolved()) {
      throw new IOException(problem + "unknown host");
    }
    socket = ServerSocketChannel.open();
    try {
      address = (InetSocketAddress) socket.bind(wanted, BACKLOG).getLocalAddress();
    } catch (IOException failure) {
      socket.close();
      throw new IOException(problem + failure.getMessage(), failure);
    }
  }

  private static int maxSockets() {
    long descriptors =
        ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
            ? unix.getMaxFileDescriptorCount()
            : Integer.MAX_VALUE;
    return (int)
        Math.min(Integer.MAX_VALUE, Math.max(descriptors / 4, descriptors - RESERVED_DESCRIPTORS));
  }

  public boolean hasTls() {
    return tlsFiles != null;
  }

  /** Connections that are open keep what they have. */
  public void reloadTls() throws IOException {
    tls = tlsFiles == null ? null : tlsFiles.read();
  }

  public InetSocketAddress address() {
    return address;
  }

  /**
   * Starts to accept clients. Closing the result stops that.
   *
   * @param refusal what a client is told when there is no room for it, unless it uses TLS
   * @param protocol adds its handlers to each new socket, on the socket's loop
   */
  public Channel serve(EventLoop home, String refusal, Consumer<SocketChannel> protocol) {
    Loops loops = Loops.start(home, ioThreads);
    return new ServerBootstrap()
        .group(loops.home(), loops.sockets())
        .channelFactory(
            (ChannelFactory<ServerChannel>) () -> new Listener(socket, hasTls() ? "" : refusal))
        .childOption(ChannelOption.TCP_NODELAY, true)
        .childOption(ChannelOption.SO_KEEPALIVE, true)
        .childOption(NioChannelOption.of(ExtendedSocketOptions.TCP_KEEPIDLE), KEEPALIVE_SECONDS)
        .childOption(
            NioChannelOption.of(ExtendedSocketOptions.TCP_KEEPINTERVAL),
            KEEPALIVE_SECONDS / KEEPALIVE_PROBES)
        .childOption(NioChannelOption.of(ExtendedSocketOptions.TCP_KEEPCOUNT), KEEPALIVE_PROBES)
        .childOption(
            ChannelOption.WRITE_BUFFER_WATER_MARK, new WriteBufferWaterMark(16 << 10, 32 << 10))
        .childHandler(
            new ChannelInitializer<SocketChannel>() {
              @Override
              protected void initChannel(SocketChannel channel) {

                SslContext current = tls;
                if (current != null) {
                  channel.pipeline().addLast(current.newHandler(channel.alloc(), HANDSHAKES));
                }
                protocol.accept(channel);
              }
            })
        .register()
        .syncUninterruptibly()
        .channel();
  }

  /**
   * Turns a client away at once while there is no descriptor to spare. Netty would close it only
   * later.
   */
  private static final class Listener extends NioServerSocketChannel {
    private final String refusal;

    Listener(ServerSocketChannel socket, String refusal) {
      super(socket);
      this.refusal = refusal;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    protected int doReadMessages(List<Object> accepted) throws Exception {
      if (SOCKETS.get() >= MAX_SOCKETS) {
        turnAway();
        return 0;
      }
      int count = super.doReadMessages(accepted);
      if (count > 0) {
        SOCKETS.incrementAndGet();
        ((Channel) accepted.get(accepted.size() - 1))
            .closeFuture()
            .addListener(closed -> SOCKETS.decrementAndGet());
      }
      return count;
    }

    private void turnAway() throws IOException {
      try (var client = javaChannel().accept()) {
        if (client != null) {
          client.write(ISO_8859_1.encode(refusal));
        }
      }
    }
  }

  /** Frees the port of a server that did not start. */
  public void abandon() throws IOException {
    socket.close();
  }
}
