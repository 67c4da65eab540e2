package dev.curia.cli.bench;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One connection, which keeps its share of operations in flight. It lives on the event loop. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write ends in channelInactive.
final class Client extends SimpleChannelInboundHandler<ByteBuf> {
  private static final int CHUNK_BYTES = 64 << 10;

  /** Completes once the server has accepted the greeting. */
  final CompletableFuture<@Nullable Void> greeted = new CompletableFuture<>();

  /** Completes once the run is over and nothing is in flight, or the connection is lost. */
  final CompletableFuture<@Nullable Void> drained = new CompletableFuture<>();

  private final int index;
  private final Load load;
  private final int window;
  private final List<Step> steps;
  private final RunKeys keys;
  private final Tally tally;
  private final Replies replies = new Replies();
  private final ArrayDeque<Operation> inFlight = new ArrayDeque<>();
  private @Nullable Channel channel;
  private @Nullable Schedule schedule;
  private @Nullable ByteBuf unsent;
  private long started;
  private long due;
  private String lossReason = "it closed the connection";

  private static final class Operation {
    private long startNanos;
    private int key;
    private int otherKey;
    private int step;
    private int repliesLeft;
  }

  Client(int index, Load load, List<Step> steps, RunKeys keys, Tally tally) {
    this.index = index;
    this.load = load;
    this.window = load.window(index);
    this.steps = steps;
    this.keys = keys;
    this.tally = tally;
  }

  void start(Schedule schedule) {
    this.schedule = schedule;
    proceed();
  }

  /** In an open loop, lets one more operation start at the next {@link #proceed}. */
  void owe() {
    due++;
  }

  /** The operations that came due and found no room. */
  long neverStarted() {
    return Math.max(0, due - started);
  }

  /** Starts what there is room for, and sends it. */
  void proceed() {
    if (schedule == null || drained.isDone()) {
      return;
    }
    long now = schedule.nowNanos();
    boolean over = now >= schedule.endNanos();
    while (!over && inFlight.size() < window && (!load.isOpenLoop() || started < due)) {
      // An open loop's latency counts from when the operation was due, however late it is sent.
      begin(load.isOpenLoop() ? schedule.dueNanos(started * load.connections() + index) : now);
    }
    if (unsent != null) {
      writeUnsent();
      channel().flush();
    } else if (over && inFlight.isEmpty()) {
      drained.complete(null);
    }
  }

  private void begin(long startNanos) {
    Operation operation = new Operation();
    operation.startNanos = startNanos;
    operation.key = keys.next();
    operation.otherKey = steps.get(0).hasOtherKey() ? keys.any() : 0;
    started++;
    send(operation);
  }

  private void send(Operation operation) {
    Step step = steps.get(operation.step);
    if (unsent != null && unsent.writableBytes() < step.size()) {
      writeUnsent();
    }
    if (unsent == null) {
      int fitting = Math.max(1, Math.min(window, CHUNK_BYTES / step.size()));
      unsent = channel().alloc().ioBuffer(fitting * step.size());
    }
    step.write(unsent, operation.key, operation.otherKey);
    operation.repliesLeft = step.replies();
    inFlight.add(operation);
  }

  private void writeUnsent() {
    channel().write(unsent, channel().voidPromise());
    unsent = null;
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
    ByteBuffer in = bytes.internalNioBuffer(bytes.readerIndex(), bytes.readableBytes());
    long now = schedule == null ? 0 : schedule.nowNanos();
    while (replies.next(in)) {
      if (schedule == null) {
        takeGreeting();
      } else if (--inFlight.element().repliesLeft == 0) {
        endStep(inFlight.remove(), schedule, now);
      }
    }
  }

  private void takeGreeting() {
    String error = replies.takeError();
    if (error == null) {
      greeted.complete(null);
    } else {
      greeted.completeExceptionally(new IOException(error));
    }
  }

  private void endStep(Operation operation, Schedule schedule, long now) {
    String error = replies.takeError();
    if (error != null) {
      tally.fail(1, error);
    } else if (++operation.step < steps.size()) {
      send(operation);
    } else if (schedule.isWarm(now)) {
      tally.latencyNanos.recordValue(Math.max(0, now - operation.startNanos));
      tally.completed += now < schedule.endNanos() ? 1 : 0;
    }
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    channel = context.channel();
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    proceed();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    abandon(String.valueOf(cause.getMessage()));
  }

  /** Closes the connection. Whatever is in flight counts as failed, for this reason. */
  void abandon(String why) {
    lossReason = why;
    channel().close();
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    greeted.completeExceptionally(new IOException(lossReason));
    if (drained.complete(null)) {
      tally.fail(Math.max(1, inFlight.size()), lossReason);
    }
  }

  private Channel channel() {
    return requireNonNull(channel);
  }
}
