package dev.curia.replication.host;

import static dev.curia.replication.host.Waiting.until;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.replication.machine.UnavailableException;
import dev.curia.replication.time.SystemClock;
import io.netty.channel.EventLoop;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The loop's turns, and the ways onto the loop and off it. */
class ThreadsTest {
  private static final long NEVER = Long.MAX_VALUE;

  private final EventLoop loop =
      new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory()).next();
  private final List<Throwable> failures = new CopyOnWriteArrayList<>();
  private final List<String> steps = new CopyOnWriteArrayList<>();
  private final AtomicInteger turnsEnded = new AtomicInteger();
  private final Semaphore gate = new Semaphore(0);
  private volatile LongSupplier atTurn = () -> NEVER;
  private final Turns turns = new Turns(loop, this::endTurn, failures::add);
  private final ThreadWorker worker = new ThreadWorker("worker", turns);
  private final Callbacks callbacks = new Callbacks();
  private final Intake intake = new Intake(turns, Intake.MAX_BYTES);

  private long endTurn() {
    try {
      return atTurn.getAsLong();
    } finally {
      turnsEnded.incrementAndGet();
    }
  }

  @AfterEach
  void stop() {
    gate.release(1000);
    worker.halt();
    loop.parent().shutdownGracefully(0, 1, SECONDS).syncUninterruptibly();
  }

  private void step(String name) {
    steps.add(name + (loop.inEventLoop() ? " on the loop" : ""));
  }

  private void awaitWorker() throws InterruptedException {
    worker.halt();
    worker.await();
    loop.submit(() -> {}).sync();
  }

  private PendingCall<String> call(long bytes) {
    return new PendingCall<>(
        bytes, completion -> completion.succeeded("done"), callbacks, () -> false);
  }

  @Test
  void aJobIsDoneOnlyAfterItHasRunAndInOrder() {
    worker.run(
        () -> {
          gate.acquireUninterruptibly();
          step("first");
        },
        () -> step("first done"));
    worker.run(() -> step("second"), () -> step("second done"));
    until("the job", gate::hasQueuedThreads);
    loop.submit(() -> {}).syncUninterruptibly();
    assertThat(steps).isEmpty();
    gate.release();

    until("all steps", () -> steps.size() == 4);
    assertThat(steps)
        .containsSubsequence("first", "second", "second done on the loop")
        .containsSubsequence("first", "first done on the loop", "second done on the loop");
  }

  @Test
  void aFailedJobIsFatalAndNoOtherFollowsIt() throws InterruptedException {
    IOException cause = new IOException("Input/output error");
    worker.run(
        () -> {
          gate.acquireUninterruptibly();
          throw cause;
        },
        () -> step("done"));
    worker.run(() -> step("next"), () -> step("next done"));
    gate.release();

    until("the outcome", () -> !failures.isEmpty() || !steps.isEmpty());
    until("an idle worker", ThreadsTest::workerIsIdle);
    awaitWorker();
    assertThat(steps).isEmpty();
    assertThat(failures).singleElement().extracting(Throwable::getCause).isSameAs(cause);
  }

  private static boolean workerIsIdle() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("worker"))
        .allMatch(thread -> thread.getState() == Thread.State.WAITING);
  }

  @Test
  void aHaltWaitsForTheJobInHandAndDropsTheRest() throws InterruptedException {
    worker.run(
        () -> {
          gate.acquireUninterruptibly();
          step("in hand");
        },
        () -> {});
    worker.run(() -> step("next"), () -> step("next done"));
    until("the job", gate::hasQueuedThreads);
    worker.halt();
    Thread waiter = Thread.currentThread();
    new Thread(
            () -> {
              until("the wait", () -> waiter.getState() == Thread.State.TIMED_WAITING);
              gate.release();
            })
        .start();
    awaitWorker();

    assertThat(steps).containsExactly("in hand");
  }

  @Test
  void stepsOfOnePassShareOneTurn() {
    loop.execute(() -> IntStream.range(0, 5).forEach(i -> turns.run(() -> {})));
    until("a turn", () -> turnsEnded.get() > 0);
    loop.submit(() -> {}).syncUninterruptibly();
    assertThat(turnsEnded).hasValue(1);

    turns.post(() -> {});
    until("another turn", () -> turnsEnded.get() == 2);
  }

  @Test
  void anEarlierTimeReplacesTheTimer() {
    atTurn = () -> SystemClock.INSTANCE.monotonicMicros() + 3_600_000_000L;
    turns.post(() -> {});
    until("a turn", () -> turnsEnded.get() == 1);
    atTurn = () -> SystemClock.INSTANCE.monotonicMicros() + 1_000;
    turns.post(() -> {});

    until("turns by the timer", () -> turnsEnded.get() > 5);
  }

  @Test
  void whatAStepOrATurnThrowsIsReported() {
    atTurn =
        () -> {
          atTurn = () -> NEVER;
          throw new StackOverflowError("turn");
        };
    turns.post(() -> {
      throw new StackOverflowError("step");
    });

    until("the turn after", () -> turnsEnded.get() == 2);
    assertThat(failures).extracting(Throwable::getMessage).containsExactly("step", "turn");
  }

  @Test
  void aBlockedCallbackHoldsUpNoOther() {
    callbacks.add(gate::acquireUninterruptibly);
    callbacks.add(() -> step("second"));

    until(
        "the second callback",
        () -> {
          loop.submit(callbacks::dispatch).sync();
          return !steps.isEmpty();
        });
    assertThat(steps).containsExactly("second");
  }

  @Test
  void theLastCallbacksRunWithNoLoop() throws InterruptedException {
    callbacks.add(gate::acquireUninterruptibly);
    callbacks.add(() -> step("last"));
    callbacks.finish();

    until("the last callback", () -> !steps.isEmpty());
  }

  @Test
  void everyCallFromManyThreadsIsAnswered() {
    atTurn =
        () -> {
          boolean hasMore = intake.drain();
          callbacks.dispatch();
          return hasMore || !callbacks.isEmpty() ? 0 : NEVER;
        };
    // Each waits for its last call, so a lost wake-up is not hidden by the next one.
    Runnable client =
        () -> {
          for (int i = 0; i < 300; i++) {
            PendingCall<String> call = call(1);
            intake.add(call);
            call.future.orTimeout(Waiting.SECONDS, SECONDS).join();
          }
        };

    IntStream.range(0, 3)
        .mapToObj(i -> CompletableFuture.runAsync(client, Thread.ofPlatform()::start))
        .toList()
        .forEach(CompletableFuture::join);
  }

  @Test
  void aFullIntakeRefusesUntilItIsDrained() {
    intake.add(call(300 << 20));
    PendingCall<String> refused = call(300 << 20);
    intake.add(refused);
    assertRefused(refused);

    intake.drain();
    PendingCall<String> taken = call(1);
    intake.add(taken);
    assertThat(taken.future).isNotDone();
  }

  @Test
  void aTurnBeginsOnlySoManyCalls() {
    IntStream.range(0, 10_000).forEach(i -> intake.add(call(1)));

    assertThat(intake.drain()).isTrue();
    assertThat(intake.drain()).isFalse();
  }

  @Test
  void aClosedIntakeLeavesNoCallWaiting() {
    PendingCall<String> before = call(1);
    PendingCall<String> after = call(1);
    intake.add(before);
    intake.close();
    assertRefused(before);

    intake.add(after);
    assertRefused(after);
  }

  private static void assertRefused(PendingCall<String> call) {
    assertThat(call.future)
        .failsWithin(0, SECONDS)
        .withThrowableThat()
        .withCauseInstanceOf(UnavailableException.class);
  }
}
