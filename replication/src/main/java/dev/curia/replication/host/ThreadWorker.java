package dev.curia.replication.host;

import dev.curia.replication.platform.Platform;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;

/**
 * Runs jobs on a thread of its own. After one fails it runs no more, since each builds on the last.
 */
final class ThreadWorker implements Platform.Worker {
  private static final int STOP_SECONDS = 30;

  private final ExecutorService thread;
  private final Turns turns;
  private final LongConsumer timings;

  private volatile boolean halted;

  ThreadWorker(String name, Turns turns) {
    this(name, turns, _ -> {});
  }

  /** A worker that tells the nanoseconds that each job took. */
  ThreadWorker(String name, Turns turns, LongConsumer timings) {
    this.timings = timings;
    this.thread = Executors.newSingleThreadExecutor(new DefaultThreadFactory(name, true));
    this.turns = turns;
  }

  @Override
  public void run(Platform.Job job, Runnable done) {
    if (!halted) {
      thread.execute(() -> turns.post(attempt(job, done)));
    }
  }

  /** Runs the job, and gives what the loop is to do next. */
  private Runnable attempt(Platform.Job job, Runnable done) {
    if (halted) {
      return () -> {};
    }
    try {
      long start = System.nanoTime();
      job.run();
      timings.accept(System.nanoTime() - start);
      return done;
    } catch (IOException | RuntimeException | Error e) {
      halted = true;
      return () -> {
        throw new CompletionException(e);
      };
    }
  }

  /** Drops the jobs that have not begun. Call it on the loop. */
  void halt() {
    halted = true;
    thread.shutdown();
  }

  /** Waits for the job in hand, which a hung disk may never end. */
  void await() throws InterruptedException {
    thread.awaitTermination(STOP_SECONDS, TimeUnit.SECONDS);
  }
}
