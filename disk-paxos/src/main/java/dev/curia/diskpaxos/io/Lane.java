package dev.curia.diskpaxos.io;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.curia.base.Failures;
import dev.curia.diskpaxos.layout.Header;
import dev.curia.diskpaxos.layout.Step;
import dev.curia.diskpaxos.layout.StoredRegister;
import dev.curia.diskpaxos.synod.Block;
import dev.curia.diskpaxos.table.Registers;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The daemon thread that does one disk's I/O, so that a hung disk costs only its vote. It is never
 * interrupted, since on a hung disk {@code interrupt()} hangs too. Callers cancel the work that
 * they no longer need, which bounds the queue.
 */
public final class Lane {
  /** Long enough for back-to-back calls to share a claim, too short for a kill to matter. */
  private static final long SEAT_LINGER_NANOS = 3_000_000;

  private static final long REOPEN_NANOS = 5_000_000_000L;

  /** A disk that has had work for so long and has finished none counts as hung. */
  private static final long HUNG_NANOS = 1_500_000_000;

  /** Something to do to a disk. */
  public interface Job<T> {
    T run(Lane lane) throws IOException;
  }

  /** A job's value, or else its problem in words. */
  public record Result<T>(@Nullable T value, String problem) {}

  /** A disk's answer for one register. */
  public record Vote(long disk, Block join, int takenSeats) {}

  private record Opened(Header header, long atNanos) {}

  private final String location;
  private final Disk disk;
  private final ScheduledThreadPoolExecutor executor;
  private final AtomicReferenceArray<Future<?>> announcements =
      new AtomicReferenceArray<>(Registers.COUNT);
  private final AtomicReferenceArray<Future<?>> departures =
      new AtomicReferenceArray<>(Registers.COUNT);
  private volatile @Nullable Opened opened;
  private volatile String problem = "";
  private final AtomicInteger running = new AtomicInteger();
  private volatile long progressNanos;

  public Lane(String location, Disk disk) {
    this.location = location;
    this.disk = disk;
    this.executor =
        new ScheduledThreadPoolExecutor(disk.threads(), this::newThread) {
          @Override
          protected void terminated() {
            try {
              disk.close();
            } catch (IOException ignored) {
              // Every write was synchronous, so nothing can be lost here.
            }
          }
        };
    executor.setRemoveOnCancelPolicy(true);
  }

  private Thread newThread(Runnable work) {
    Thread thread = new Thread(work, "curia-disk " + location);
    thread.setDaemon(true);
    return thread;
  }

  public String location() {
    return location;
  }

  public <T> Future<?> submit(Job<T> job, long delayNanos, Consumer<Result<T>> done) {
    try {
      return executor.schedule(() -> done.accept(attempt(job)), delayNanos, NANOSECONDS);
    } catch (RejectedExecutionException e) {
      throw closed();
    }
  }

  public static IllegalStateException closed() {
    return new IllegalStateException("the store is closed");
  }

  void requireOpen() {
    if (executor.isShutdown()) {
      throw closed();
    }
  }

  /** What has gone wrong since the disk last voted. */
  public Optional<String> fault() {
    return isHung()
        ? Optional.of(Lanes.NO_ANSWER)
        : Optional.of(problem).filter(it -> !it.isEmpty());
  }

  private boolean isHung() {
    return running.get() > 0 && System.nanoTime() - progressNanos > HUNG_NANOS;
  }

  private <T> Result<T> attempt(Job<T> job) {
    if (running.get() == 0) {
      progressNanos = System.nanoTime();
    }
    running.incrementAndGet();
    try {
      return new Result<>(job.run(this), "");
    } catch (IOException | RuntimeException | LinkageError e) {
      opened = null;
      problem = describe(e);
      return new Result<>(null, describe(e));
    } finally {
      progressNanos = System.nanoTime();
      running.decrementAndGet();
    }
  }

  private static String describe(Throwable e) {
    if (e instanceof NoSuchFileException) {
      return "missing";
    }
    String reason = Failures.reason(e);
    return reason.equals("Invalid argument") ? "does not support direct I/O" : reason;
  }

  /** For jobs only, as are {@link #header}, {@link #reopen} and {@link #vote}. */
  public Disk disk() {
    return disk;
  }

  /** Reopens after a failure and now and then, to follow a disk that was repaired or replaced. */
  public Header header() throws IOException {
    Opened last = opened;
    return last == null || System.nanoTime() - last.atNanos > REOPEN_NANOS ? reopen() : last.header;
  }

  public Header reopen() throws IOException {
    Header header = disk.open();
    opened = new Opened(header, System.nanoTime());
    return header;
  }

  /** Reads the register, after merging the block into it if there is one. */
  public Vote vote(UUID store, int register, @Nullable Block merge, boolean urgent)
      throws IOException {
    Header header = header();
    if (!header.store().equals(store)) {
      throw new IOException("belongs to another store");
    }
    StoredRegister stored = disk.register(header.disk(), register);
    Block join = run(register, merge == null ? stored.read() : stored.merge(merge, urgent));
    problem = "";
    return new Vote(header.disk(), join, stored.takenSeats());
  }

  private Block run(int register, Step first) throws IOException {
    Step step = first;
    while (!(step instanceof Step.Done done)) {
      if (step instanceof Step.Refused refused) {
        throw new IOException(refused.reason());
      }
      step = disk.perform(register, step);
    }
    return done.join();
  }

  /** Keeps the seat of an earlier call for one that is about to merge. */
  public void stay(int register) {
    replace(departures, register, CompletableFuture.completedFuture(null));
  }

  /** Merges a decision in the background. Should that fail, the next caller decides it again. */
  public void announce(UUID store, int register, Block block, boolean urgent) {
    Job<Vote> merge = lane -> vote(store, register, block, urgent);
    replace(announcements, register, submit(merge, 0, result -> {}));
  }

  public void leaveSoon(int register) {
    Job<Block> leave = lane -> run(register, disk.register(header().disk(), register).leave());
    replace(departures, register, submit(leave, SEAT_LINGER_NANOS, result -> {}));
  }

  private static void replace(AtomicReferenceArray<Future<?>> slots, int slot, Future<?> next) {
    Future<?> superseded = slots.getAndSet(slot, next);
    if (superseded != null) {
      superseded.cancel(false);
    }
  }

  /** Lets queued work finish, and then closes the disk. Only an idle thread is interrupted. */
  void shutdown() {
    executor.shutdown();
  }

  void awaitShutdown(long deadlineNanos) throws InterruptedException {
    if (!isHung()) {
      executor.awaitTermination(deadlineNanos - System.nanoTime(), NANOSECONDS);
    }
  }
}
