package dev.curia.server.port;

import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;

/**
 * The threads of a server: the replica's loop, and any further ones for its clients' sockets.
 *
 * @param home the replica's
 * @param sockets those that the sockets are shared among, which may be just the replica's
 */
public record Loops(EventLoop home, EventLoopGroup sockets) {
  /** More would only wait for the replica's thread. */
  private static final int MAX_USUAL = 4;

  /** How many further loops suit this machine: none on two cores, where handing over only costs. */
  public static int usualCount() {
    return Math.min(MAX_USUAL, (Runtime.getRuntime().availableProcessors() - 1) / 2);
  }

  /** With this many further loops, which end when the replica's does, and close their sockets. */
  @SuppressWarnings("FutureReturnValueIgnored") // Nothing waits for them to end.
  public static Loops start(EventLoop home, int count) {
    if (count == 0) {
      return new Loops(home, home);
    }
    var further =
        new MultiThreadIoEventLoopGroup(
            count, new DefaultThreadFactory("curia-io", true), NioIoHandler.newFactory());
    home.terminationFuture().addListener(_ -> further.shutdownGracefully(0, 1, TimeUnit.SECONDS));
    return new Loops(home, further);
  }

  /** Has the loop run the task, and tells whether it still takes any. */
  public static boolean post(Executor loop, Runnable task) {
    try {
      loop.execute(task);
      return true;
    } catch (RejectedExecutionException stopped) {
      return false;
    }
  }
}
