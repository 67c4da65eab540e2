package dev.curia.cli.bench;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** A connection to a server for Redis, whose replies come in the order of the requests. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write ends in channelInactive.
final class RespWire extends SimpleChannelInboundHandler<ByteBuf> implements Wire {
  private static final int CHUNK_BYTES = 64 << 10;

  private final Client client;
  private final List<Step> steps;
  private final Channel channel;
  private final Replies replies = new Replies();
  private final Queue<Operation> inFlight = new ArrayDeque<>();
  private @Nullable ByteBuf unsent;
  private String lossReason = "it closed the connection";

  RespWire(Client client, List<Step> steps, Channel channel) {
    this.client = client;
    this.steps = steps;
    this.channel = channel;
  }

  @Override
  public int steps() {
    return steps.size();
  }

  @Override
  public boolean needsOtherKey() {
    return steps.getFirst().hasOtherKey();
  }

  @Override
  public void send(Operation operation) {
    Step step = steps.get(operation.step);
    if (unsent != null && unsent.writableBytes() < step.size()) {
      writeUnsent();
    }
    if (unsent == null) {
      int fitting = Math.max(1, Math.min(client.window, CHUNK_BYTES / step.size()));
      unsent = channel.alloc().ioBuffer(fitting * step.size());
    }
    step.write(unsent, operation.key, operation.otherKey);
    operation.repliesLeft = step.replies();
    inFlight.add(operation);
  }

  private void writeUnsent() {
    channel.write(unsent, channel.voidPromise());
    unsent = null;
  }

  @Override
  public void flush() {
    if (unsent != null) {
      writeUnsent();
      channel.flush();
    }
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
    ByteBuffer in = bytes.internalNioBuffer(bytes.readerIndex(), bytes.readableBytes());
    long now = client.nowNanos();
    while (replies.next(in)) {
      if (!client.greeted.isDone()) {
        client.greet(this, replies.takeError());
      } else if (--inFlight.element().repliesLeft == 0) {
        client.endStep(inFlight.remove(), replies.takeError(), now);
      }
    }
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    client.proceed();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    close(String.valueOf(cause.getMessage()));
  }

  @Override
  public void close(String why) {
    lossReason = why;
    channel.close();
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    client.lost(lossReason);
  }
}
