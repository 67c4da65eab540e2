package dev.curia.redis;

import static java.util.Objects.requireNonNull;

import dev.curia.redis.client.Clients;
import dev.curia.redis.client.connection.Connection;
import dev.curia.redis.client.connection.Transport;
import dev.curia.server.port.Loops;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoop;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Joins one socket to its connection. It is the last handler, so TLS can go before it.
 *
 * <p>The socket's events come on its own loop, and the connection lives on the replica's, which is
 * where the methods of {@link Transport} are called. The two may be the same.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write or close ends in channelInactive.
final class ClientChannel extends SimpleChannelInboundHandler<ByteBuf> implements Transport {
  private static final Logger LOG = LoggerFactory.getLogger(ClientChannel.class);

  /** How long a client that is being closed has to read its last replies. */
  private static final int LINGER_SECONDS = 10;

  /** A socket is not read while the replica's thread is this far behind with it, or with all. */
  private static final int MAX_IN_TRANSIT_BYTES = 256 << 10;

  private static final int MAX_ALL_IN_TRANSIT_BYTES = 8 << 20;

  private final Clients clients;
  private final SocketChannel channel;
  private final EventLoop home;
  private final String remoteAddress;
  private final AtomicLong allInTransit;
  private final AtomicLong inTransit = new AtomicLong();
  private volatile boolean isThrottled;
  private volatile boolean wantsInput = true;
  private @Nullable Connection connection;
  private boolean unflushed;

  /** The last counts the bytes that all sockets have read and the replica's thread has not seen. */
  ClientChannel(Clients clients, SocketChannel channel, EventLoop home, AtomicLong allInTransit) {
    this.clients = clients;
    this.channel = channel;
    this.home = home;
    this.allInTransit = allInTransit;
    remoteAddress = NetUtil.toSocketAddressString(channel.remoteAddress());
  }

  private void atHome(Runnable step) {
    if (home.inEventLoop()) {
      step.run();
    } else {
      later(step);
    }
  }

  private boolean later(Runnable step) {
    return Loops.post(
        home,
        () -> {
          try {
            step.run();
          } catch (RuntimeException | Error bug) {
            fail(bug);
          }
        });
  }

  private Connection connection() {
    return requireNonNull(connection);
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    atHome(() -> connection = clients.connect(this));
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
    if (home.inEventLoop()) {
      receive(bytes);
      return;
    }
    int size = bytes.capacity();
    boolean isAhead = inTransit.addAndGet(size) > MAX_IN_TRANSIT_BYTES;
    if (allInTransit.addAndGet(size) > MAX_ALL_IN_TRANSIT_BYTES || isAhead) {
      isThrottled = true;
      updateReading();
    }
    bytes.retain();
    Runnable handOver =
        () -> {
          try {
            receive(bytes);
          } finally {
            bytes.release();
            arrived(size);
          }
        };
    if (!later(handOver)) {
      bytes.release();
    }
  }

  private void receive(ByteBuf bytes) {
    connection().received(bytes.internalNioBuffer(bytes.readerIndex(), bytes.readableBytes()));
  }

  private void arrived(int size) {
    allInTransit.addAndGet(-size);
    if (inTransit.addAndGet(-size) == 0 && isThrottled) {
      Loops.post(
          channel.eventLoop(),
          () -> {
            isThrottled = inTransit.get() > 0;
            updateReading();
          });
    }
  }

  private void updateReading() {
    channel.config().setAutoRead(wantsInput && !isThrottled);
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    atHome(() -> connection().proceed());
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    // Netty calls this from inside a flush, where the connection must not be entered again.
    if (channel.isWritable()) {
      later(() -> connection().drained());
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof ChannelInputShutdownEvent && channel.isOutputShutdown()) {
      channel.close();
    } else if (event instanceof ChannelInputShutdownEvent) {
      later(() -> connection().inputEnded());
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    atHome(() -> connection().close());
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    fail(cause);
  }

  private void fail(Throwable cause) {
    // A decoder fails when a client does not speak TLS, or distrusts the certificate.
    if (!(cause instanceof IOException || cause instanceof DecoderException)) {
      LOG.error("Closed the connection of {} after an unexpected error", remoteAddress(), cause);
    }
    channel.close();
  }

  @Override
  public void write(byte[] array, int offset, int length) {
    ByteBuf copy = channel.alloc().ioBuffer(length).writeBytes(array, offset, length);
    channel.write(copy, channel.voidPromise());
    unflushed = true;
  }

  @Override
  public void flush() {
    if (unflushed) {
      unflushed = false;
      channel.flush();
    }
  }

  @Override
  public long backlogBytes() {
    return channel.isWritable() || !channel.isActive() ? 0 : channel.bytesBeforeWritable();
  }

  @Override
  public void reading(boolean enabled) {
    if (wantsInput != enabled) {
      wantsInput = enabled;
      if (channel.eventLoop().inEventLoop()) {
        updateReading();
      } else {
        Loops.post(channel.eventLoop(), this::updateReading);
      }
    }
  }

  @Override
  public void close(boolean afterSending) {
    if (!afterSending) {
      channel.close();
      return;
    }
    // Closing with input unread would reset the socket, and could destroy the last replies.
    reading(true);
    channel
        .writeAndFlush(Unpooled.EMPTY_BUFFER)
        .addListener(
            (ChannelFutureListener)
                sent -> {
                  // TLS must say goodbye before the socket does, which only a full close arranges.
                  if (channel.isInputShutdown()
                      || channel.pipeline().get(SslHandler.class) != null) {
                    channel.close();
                  } else {
                    channel.shutdownOutput();
                  }
                });
    var limit =
        channel.eventLoop().schedule(() -> channel.close(), LINGER_SECONDS, TimeUnit.SECONDS);
    channel.closeFuture().addListener(closed -> limit.cancel(false));
  }

  @Override
  public String remoteAddress() {
    return remoteAddress;
  }
}
