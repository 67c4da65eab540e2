package dev.curia.replication.net;

import dev.curia.replication.time.SystemClock;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import org.jspecify.annotations.Nullable;

/** One connection to a peer. It carries frames in both directions, as {@link Wire} says. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed close ends in channelInactive.
final class Link extends SimpleChannelInboundHandler<ByteBuf> {
  final Channel channel;

  /** The name that this replica dialed, or null if the other end dialed. */
  final @Nullable String dialed;

  /** The other end's name, once its greeting has been accepted. */
  @Nullable String peer;

  /** The version of the wire format, or 0 before the greeting. */
  int version;

  long heardMicros = SystemClock.INSTANCE.monotonicMicros();
  long adoptedMicros;

  private final Links links;
  private final SendQueue queue;
  private final FrameReader reader;
  private boolean closing;

  Link(Links links, Channel channel, @Nullable String dialed) {
    this.links = links;
    this.channel = channel;
    this.dialed = dialed;
    this.queue = new SendQueue(channel);
    this.reader = new FrameReader(frame -> links.received(this, frame), this::onReceipt);
  }

  void send(byte[] frame, int length, boolean urgent) {
    if (urgent) {
      queue.addUrgent(frame, length);
    } else {
      queue.add(frame, length, hasReceipts());
    }
  }

  boolean hasReceipts() {
    return version >= Wire.PIECES_VERSION;
  }

  void confirm() {
    queue.confirmLink();
  }

  private void onReceipt(int pieces) {
    if (pieces == 0) {
      links.confirmed(this);
    } else {
      queue.onReceipt(pieces);
    }
  }

  long queuedMicros() {
    return queue.queuedMicros();
  }

  boolean isOpen() {
    return !closing;
  }

  void close() {
    closing = true;
    queue.close();
    channel.close();
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    links.opened(this);
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, ByteBuf in) {
    while (in.isReadable() && !closing) {
      reader.read(in, version);
    }
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    // A stranger gets no more time by trickling bytes.
    if (peer != null && !closing) {
      heardMicros = SystemClock.INSTANCE.monotonicMicros();
      queue.confirmPieces(reader.takePieces());
      if (reader.isInFrame()) {
        links.hearing(peer);
      }
    }
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    if (channel.isWritable()) {
      queue.pump();
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    close();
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
