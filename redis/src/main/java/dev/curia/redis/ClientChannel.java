package dev.curia.redis;

import static java.util.Objects.requireNonNull;

import dev.curia.redis.client.Clients;
import dev.curia.redis.client.connection.Connection;
import dev.curia.redis.client.connection.Transport;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Joins one socket to its connection. It is the last handler, so TLS can go before it. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write or close ends in channelInactive.
final class ClientChannel extends SimpleChannelInboundHandler<ByteBuf> implements Transport {
  private static final Logger LOG = LoggerFactory.getLogger(ClientChannel.class);

  /** How long a client that is being closed has to read its last replies. */
  private static final int LINGER_SECONDS = 10;

  private final Clients clients;
  private final SocketChannel channel;
  private @Nullable Connection connection;
  private boolean unflushed;

  ClientChannel(Clients clients, SocketChannel channel) {
    this.clients = clients;
    this.channel = channel;
  }

  private Connection connection() {
    return requireNonNull(connection);
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    connection = clients.connect(this);
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
    connection().received(bytes.internalNioBuffer(bytes.readerIndex(), bytes.readableBytes()));
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    connection().proceed();
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    // Netty calls this from inside a flush, where the connection must not be entered again.
    if (channel.isWritable()) {
      channel.eventLoop().execute(connection()::drained);
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof ChannelInputShutdownEvent && channel.isOutputShutdown()) {
      channel.close();
    } else if (event instanceof ChannelInputShutdownEvent) {
      channel.eventLoop().execute(connection()::inputEnded);
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    connection().close();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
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
    if (channel.config().isAutoRead() != enabled) {
      channel.config().setAutoRead(enabled);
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
    return NetUtil.toSocketAddressString(channel.remoteAddress());
  }
}
