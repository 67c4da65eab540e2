package dev.curia.replication.host;

import dev.curia.replication.machine.MalformedException;
import dev.curia.replication.node.Limits;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import org.jspecify.annotations.Nullable;

/** One connection to a peer. It carries frames, each after an int32 length, in both directions. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write or close ends in channelInactive.
final class Link extends SimpleChannelInboundHandler<ByteBuf> {
  final Channel channel;

  /** The name that this replica dialed, or null if the other end dialed. */
  final @Nullable String dialed;

  /** The other end's name, once it has been accepted. */
  @Nullable String peer;

  long heardMicros = SystemClock.INSTANCE.monotonicMicros();

  private final Links links;
  private int length;
  private int lengthBytes;
  private byte @Nullable [] frame;
  private int filled;
  private boolean closing;

  Link(Links links, Channel channel, @Nullable String dialed) {
    this.links = links;
    this.channel = channel;
    this.dialed = dialed;
  }

  /** Drops the frame if too much is waiting. The protocol repairs the gap. */
  void send(byte[] bytes, int count) {
    if (channel.isWritable()) {
      ByteBuf buffer = channel.alloc().ioBuffer(Integer.BYTES + count);
      channel.writeAndFlush(
          buffer.writeInt(count).writeBytes(bytes, 0, count), channel.voidPromise());
    }
  }

  void close() {
    closing = true;
    channel.close();
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    links.opened(this);
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, ByteBuf in) {
    while (in.isReadable() && !closing) {
      if (frame == null) {
        readLength(in);
      }
      byte[] current = frame;
      if (current != null) {
        int count = Math.min(in.readableBytes(), current.length - filled);
        in.readBytes(current, filled, count);
        filled += count;
        if (filled == current.length) {
          frame = null;
          links.received(this, current);
        }
      }
    }
  }

  private void readLength(ByteBuf in) {
    for (; lengthBytes < Integer.BYTES && in.isReadable(); lengthBytes++) {
      length = length << Byte.SIZE | in.readUnsignedByte();
    }
    if (lengthBytes == Integer.BYTES) {
      if (length < 0 || length > (peer == null ? Hello.MAX_BYTES : Limits.MAX_FRAME_BYTES)) {
        throw new MalformedException("it does not speak like a replica, or only one end has TLS");
      }
      frame = new byte[length];
      filled = 0;
      lengthBytes = 0;
    }
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    // A stranger gets no more time by trickling bytes.
    if (peer != null) {
      heardMicros = SystemClock.INSTANCE.monotonicMicros();
      if (frame != null) {
        links.hearing(peer);
      }
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    links.closed(this);
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (!closing) {
      links.failed(this, cause);
    }
    close();
  }
}
