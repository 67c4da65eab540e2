package dev.curia.redis;

import dev.curia.redis.client.Clients;
import dev.curia.redis.client.Scheduler;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.ServerChannel;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The socket that clients connect to. It is bound first, so that a taken port is known early. */
final class ClientPort {
  private static final int BACKLOG = 4096;

  private final ServerSocketChannel socket;
  private final InetSocketAddress address;

  ClientPort(InetSocketAddress wanted) throws IOException {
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

  InetSocketAddress address() {
    return address;
  }

  /** Starts to accept clients into the group, on the loop. Closing the result stops that. */
  Channel serve(EventLoop loop, Clients clients, @Nullable SslContext tls, ChannelGroup open) {
    return new ServerBootstrap()
        .group(loop)
        .channelFactory((ChannelFactory<ServerChannel>) () -> new NioServerSocketChannel(socket))
        .childOption(ChannelOption.TCP_NODELAY, true)
        .childOption(ChannelOption.SO_KEEPALIVE, true)
        .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true)
        .childOption(
            ChannelOption.WRITE_BUFFER_WATER_MARK, new WriteBufferWaterMark(64 << 10, 256 << 10))
        .childHandler(
            new ChannelInitializer<SocketChannel>() {
              @Override
              protected void initChannel(SocketChannel channel) {
                open.add(channel);
                if (tls != null) {
                  channel.pipeline().addLast(tls.newHandler(channel.alloc()));
                }
                channel.pipeline().addLast(new ClientChannel(clients, channel));
              }
            })
        .register()
        .syncUninterruptibly()
        .channel();
  }

  /** Frees the port of a server that did not start. */
  void abandon() throws IOException {
    socket.close();
  }

  static Scheduler scheduler(EventLoop loop) {
    return new Scheduler() {
      @Override
      public void soon(Runnable task) {
        loop.execute(task);
      }

      @Override
      public Timer after(long millis, Runnable task) {
        Future<?> scheduled = loop.schedule(task, millis, TimeUnit.MILLISECONDS);
        return () -> scheduled.cancel(false);
      }
    };
  }
}
