package dev.curia.verification.clients;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;

/** Runs clients against each other, and counts how many are in a guarded section at once. */
final class Contest {
  static final int ROUNDS = 20;

  /** Longer than a command takes, so that sections would overlap if nothing kept them apart. */
  private static final Duration WORK = Duration.ofMillis(10);

  private final AtomicInteger inside = new AtomicInteger();
  private final AtomicInteger mostInside = new AtomicInteger();
  private final AtomicInteger entries = new AtomicInteger();

  interface Turn<T> {
    void take(T client) throws Exception;
  }

  /** Gives each client a thread, starts them together, and fails as soon as one does. */
  static <T> void race(List<T> clients, int rounds, Turn<T> turn) throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      var finished = new ExecutorCompletionService<T>(threads);
      var start = new CyclicBarrier(clients.size());
      for (T client : clients) {
        finished.submit(() -> {
          start.await();
          for (int i = 0; i < rounds; i++) {
            turn.take(client);
          }
          return client;
        });
      }
      for (int i = 0; i < clients.size(); i++) {
        finished.take().get();
      }
    } finally {
      threads.shutdownNow();
    }
  }

  /** Every client gets its lock in every round, and never while another has it. */
  static void assertExclusive(List<? extends Lock> locks) throws Exception {
    var contest = new Contest();
    race(
        locks,
        ROUNDS,
        lock -> {
          lock.lock();
          try {
            contest.work();
          } finally {
            lock.unlock();
          }
        });
    assertThat(contest.mostAtOnce()).isOne();
  }

  /** The guarded section. */
  void work() {
    mostInside.accumulateAndGet(inside.incrementAndGet(), Math::max);
    entries.incrementAndGet();
    LockSupport.parkNanos(WORK.toNanos());
    inside.decrementAndGet();
  }

  int mostAtOnce() {
    return mostInside.get();
  }

  int entries() {
    return entries.get();
  }
}
