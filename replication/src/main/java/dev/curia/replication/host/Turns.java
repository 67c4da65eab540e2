package dev.curia.replication.host;

import dev.curia.replication.time.SystemClock;
import io.netty.channel.EventLoop;
import io.netty.channel.SingleThreadEventLoop;
import io.netty.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Ends one turn after each pass of the event loop in which something happened, and on time. */
final class Turns {
  private final SingleThreadEventLoop loop;
  private final LongSupplier endTurn;
  private final Consumer<Throwable> onFailure;
  private final Runnable turn = this::turn;
  private boolean due;
  private @Nullable Future<?> timer;
  private long timerMicros = Long.MAX_VALUE;

  /** Ending a turn gives the time of the next one. */
  Turns(EventLoop loop, LongSupplier endTurn, Consumer<Throwable> onFailure) {
    this.loop = (SingleThreadEventLoop) loop;
    this.endTurn = endTurn;
    this.onFailure = onFailure;
  }

  /** Asks for a turn, from the loop. */
  void wake() {
    if (!due) {
      due = true;
      loop.executeAfterEventLoopIteration(turn);
    }
  }

  /** Runs a step of the node now, on the loop. */
  void run(Runnable step) {
    try {
      step.run();
    } catch (Throwable e) {
      onFailure.accept(e);
    }
    wake();
  }

  /** Runs a step of the node, from any thread, and tells whether the loop still takes any. */
  boolean post(Runnable step) {
    try {
      loop.execute(() -> run(step));
      return true;
    } catch (RejectedExecutionException closed) {
      return false;
    }
  }

  private void turn() {
    long wakeMicros = 0;
    try {
      wakeMicros = endTurn.getAsLong();
    } catch (Throwable e) {
      onFailure.accept(e);
    }
    due = false;
    // Even when it is due at once, the next turn goes by the timer, so that sockets are read first.
    if (wakeMicros < timerMicros && !loop.isShuttingDown()) {
      if (timer != null) {
        timer.cancel(false);
      }
      timerMicros = wakeMicros;
      long delay = Math.max(0, wakeMicros - SystemClock.INSTANCE.monotonicMicros());
      timer = loop.schedule(this::onTimer, delay, TimeUnit.MICROSECONDS);
    }
  }

  private void onTimer() {
    timer = null;
    timerMicros = Long.MAX_VALUE;
    wake();
  }
}
