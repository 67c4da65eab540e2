package dev.curia.etcd.grpc;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.util.ReferenceCountUtil;
import org.jspecify.annotations.Nullable;

/**
 * Joins small writes. The codec writes six buffers for a short reply, and the socket would spend
 * more on each than it takes to copy.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write ends in channelInactive.
final class Coalescer extends ChannelOutboundHandlerAdapter {
  private static final int BUFFER_BYTES = 32 << 10;

  private @Nullable ByteBuf joined;

  @Override
  public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
    ByteBuf bytes = (ByteBuf) message;
    if (joined != null && bytes.readableBytes() > joined.writableBytes()) {
      passOn(context);
    }
    if (bytes.readableBytes() > BUFFER_BYTES) {
      context.write(bytes, promise);
      return;
    }
    joined = joined == null ? context.alloc().ioBuffer(BUFFER_BYTES) : joined;
    joined.writeBytes(bytes);
    bytes.release();
    promise.trySuccess();
  }

  @Override
  public void flush(ChannelHandlerContext context) {
    passOn(context);
    context.flush();
  }

  private void passOn(ChannelHandlerContext context) {
    ByteBuf full = joined;
    joined = null;
    if (full != null) {
      context.write(full, context.voidPromise());
    }
  }

  @Override
  public void close(ChannelHandlerContext context, ChannelPromise promise) {
    flush(context);
    context.close(promise);
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    ReferenceCountUtil.release(joined);
    joined = null;
  }
}
