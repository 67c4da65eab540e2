package dev.curia.server.port;

import io.netty.channel.EventLoop;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Runs tasks on a real replica's thread. Any thread may call {@link #soon}. */
public record LoopScheduler(EventLoop loop) implements Scheduler {
  @Override
  public void soon(Runnable task) {
    loop.execute(task);
  }

  @Override
  public long nowMillis() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
  }

  @Override
  public long nowNanos() {
    return System.nanoTime();
  }

  @Override
  public Timer after(long millis, Runnable task) {
    Future<?> scheduled = loop.schedule(task, millis, TimeUnit.MILLISECONDS);
    return () -> scheduled.cancel(false);
  }
}
