package dev.curia.diskpaxos;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class LockTest {
  private static final Duration SHORT = Duration.ofSeconds(1);
  private static final Duration STEADY = Duration.ofSeconds(3);
  private static List<String> disks;

  @BeforeAll
  static void init(@TempDir Path directory) throws Exception {
    disks = Disks.init(directory);
  }

  @Test
  void contendersNeverOverlapAndTokensRise() throws Exception {
    AtomicInteger inside = new AtomicInteger();
    List<Long> tokens = Collections.synchronizedList(new ArrayList<>());
    Disks.inParallel(
        8,
        contender ->
            () -> {
              try (DiskStore store = DiskStore.open(disks)) {
                for (int i = 0; i < 25; i++) {
                  try (Lease lease = store.lock("contended").acquire()) {
                    assertThat(inside.incrementAndGet()).isOne();
                    tokens.add(lease.token());
                    Thread.sleep(1); // Gives an overlap time to show.
                    inside.decrementAndGet();
                  }
                }
              }
              return null;
            });

    assertThat(tokens).hasSize(200).isSorted().doesNotHaveDuplicates();
  }

  @Test
  void aWaiterIsToldOfALivingHolderAndGivesUp() throws Exception {
    try (DiskStore store = DiskStore.open(disks);
        Lease lease = store.lock("busy").withTtl(Duration.ofDays(1)).acquire()) {
      List<Holder> told = new ArrayList<>();
      assertThat(store.lock("busy").onWait(told::add).acquireUnlessInUse()).isEmpty();

      assertThat(told).extracting(Holder::token).containsExactly(lease.token());
      assertThat(told.get(0).process()).endsWith(":" + ProcessHandle.current().pid());
      assertThat(DiskStore.status(disks).holders()).extracting(Holder::lock).contains("busy");
    }
  }

  @Test
  void aHolderThatIsCutOffReportsTheLossBeforeAnotherGetsTheLock() throws Exception {
    try (Client holder = new Client(disks);
        DiskStore other = DiskStore.open(disks)) {
      Lease lease = holder.store.lock("cut").withTtl(SHORT).acquire();
      holder.hang(0, 1);

      try (Lease next = other.lock("cut").tryAcquire(SHORT.multipliedBy(30)).orElseThrow()) {
        assertThat(lease.isHeld()).isFalse();
        assertThat(lease.lost().get(30, SECONDS)).contains(disks.get(0) + ": does not answer");
        assertThat(next.token()).isGreaterThan(lease.token());

        holder.close();
        assertThat(DiskStore.status(disks).holders())
            .extracting(Holder::token)
            .contains(next.token());
      }
    }
  }

  @Test
  void aCallerThatNeverWaitsStillReplacesADeadHolder() throws Exception {
    try (Client holder = new Client(disks);
        DiskStore other = DiskStore.open(disks)) {
      Lease lease = holder.store.lock("dead").withTtl(SHORT).acquire();
      holder.kill();
      lease.lost().get(30, SECONDS);

      assertThat(other.lock("dead").acquireUnlessInUse()).isPresent();
    }
  }

  @Test
  void aHolderThatReleasesWasAlive() throws Exception {
    try (DiskStore store = DiskStore.open(disks)) {
      Lease lease = store.lock("brief").acquire();
      assertThat(store.lock("brief").onWait(_ -> lease.close()).acquireUnlessInUse()).isEmpty();
      assertThat(store.lock("brief").holder()).isEmpty();
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void shortWaitsAreBoundsAndAddUpFromOneOpeningToTheNext() throws Exception {
    try (Client holder = new Client(disks)) {
      holder.store.lock("for long").withTtl(Duration.ofDays(1)).acquire();
      holder.store.lock("for a second").withTtl(SHORT).acquire();
      holder.kill();
      assertThat(triesOnce("for long")).isFalse();
      await().until(() -> triesOnce("for a second"));
      assertThat(DiskStore.status(disks).silent()).extracting(Holder::lock).contains("for long");
    }
  }

  private static boolean triesOnce(String name) throws Exception {
    try (DiskStore store = DiskStore.open(disks)) {
      return store.lock(name).tryAcquire(Duration.ZERO).isPresent();
    }
  }

  @Test
  void aWaitIsABoundAlsoWhenTheDisksHang() throws Exception {
    try (Client waiter = new Client(disks, Duration.ofDays(1))) {
      waiter.hang(0, 1, 2);
      assertThatThrownBy(() -> waiter.store.lock("hung").tryAcquire(SHORT))
          .isInstanceOf(NoMajorityException.class);
      await().until(() -> waiter.store.faults().keySet().containsAll(disks));
    }
  }

  @Test
  void aFollowerHearsOfEachHolderAndItsValueUntilTheStoreIsClosed() throws Exception {
    BlockingQueue<String> heard = new LinkedBlockingQueue<>();
    DiskStore follower = DiskStore.open(disks);
    try (DiskStore store = DiskStore.open(disks);
        var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      Future<?> following =
          threads.submit(() -> {
            follower.lock("led").follow(it -> heard.add(it.map(Holder::value).orElse("nobody")));
            return null;
          });
      assertThat(heard.take()).isEqualTo("nobody");
      Lease lease = store.lock("led").withValue("10.0.0.1:80 é").acquire();
      assertThat(heard.take()).isEqualTo("10.0.0.1:80 é");
      lease.close();
      assertThat(heard.take()).isEqualTo("nobody");
      assertThat(lease.lost()).isCompletedExceptionally();
      follower.close();
      following.get();
    }
  }

  @Test
  void closingEndsAWaitForHungDisks() throws Exception {
    try (Client waiter = new Client(disks, Duration.ofDays(1));
        var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      waiter.hang(0, 1, 2);
      Future<Lease> wait = threads.submit(() -> waiter.store.lock("closed").acquire());
      await().until(() -> !waiter.store.faults().isEmpty());
      waiter.store.close();
      assertThatThrownBy(wait::get).hasCauseInstanceOf(IllegalStateException.class);
    }
  }

  @Test
  void aHungDiskDelaysNeitherOpeningNorRenewals() throws Exception {
    try (Client holder = new Client(disks, DiskStore.DEFAULT_TIMEOUT, 1);
        DiskStore other = DiskStore.open(disks);
        Lease lease = holder.store.lock("renewed").withTtl(STEADY).acquire()) {
      assertThat(other.lock("renewed").tryAcquire(STEADY.plusMillis(300))).isEmpty();
      assertThat(lease.isHeld()).isTrue();
    }
  }

  @Test
  void aWaiterThatStalledForAWholeTtlDoesNotTakeARenewedLock() throws Exception {
    try (DiskStore holder = DiskStore.open(disks);
        Client waiter = new Client(disks);
        Lease lease = holder.lock("stalled").withTtl(STEADY).acquire()) {
      Lock lock = waiter.store.lock("stalled").onWait(_ -> stall(waiter));

      assertThat(lock.acquireUnlessInUse()).isEmpty();
      assertThat(lease.isHeld()).isTrue();
    }
  }

  private static void stall(Client client) {
    client.hang(0, 1, 2);
    CompletableFuture.delayedExecutor(STEADY.toSeconds(), SECONDS).execute(client::resume);
  }

  @Test
  void aLossCallbackThatBlocksDelaysNoOtherLease() throws Exception {
    CompletableFuture<Void> never = new CompletableFuture<>();
    try (Client holder = new Client(disks)) {
      Lease first = holder.store.lock("first").withTtl(SHORT).acquire();
      Lease second = holder.store.lock("second").withTtl(SHORT.plusMillis(500)).acquire();
      var _ = first.lost().thenRun(never::join);
      holder.kill();

      assertThat(second.lost()).succeedsWithin(Duration.ofSeconds(30));
    } finally {
      never.complete(null);
    }
  }

  @Test
  void aListenerThatThrowsEndsOnlyThatWait() throws Exception {
    try (DiskStore store = DiskStore.open(disks)) {
      Lock lock = store.lock("throws").onWait(holder -> List.of().iterator().next());
      try (Lease lease = lock.acquire()) {
        assertThatThrownBy(lock::acquire).isInstanceOf(NoSuchElementException.class);
        assertThat(lease.isHeld()).isTrue();
      }
      assertThat(lock.tryAcquire(Duration.ZERO)).isPresent();
    }
  }

  @Test
  void closingTheStoreReleasesItsLocksAndFreesItsSeats(@TempDir Path directory) throws Exception {
    List<String> own = Disks.paths(directory, "only");
    DiskStore.init(own);
    DiskStore store = DiskStore.open(own);
    Lease lease = store.lock("forgotten").acquire();

    store.close();

    assertThat(lease.isHeld()).isFalse();
    assertThat(lease.lost()).isCompletedWithValue("the store was closed");
    assertThat(DiskStore.status(own).holders()).isEmpty();
    await().until(() -> DiskStore.status(own).disks().get(0).takenSeats() == 0);
    assertThatIllegalStateException().isThrownBy(() -> store.lock("late").acquire());
  }

  @Test
  void refusesBadNamesAndTtls() throws Exception {
    try (DiskStore store = DiskStore.open(disks)) {
      for (String name : List.of("", " ", "two\nlines", "x".repeat(201))) {
        assertThatIllegalArgumentException().isThrownBy(() -> store.lock(name));
      }
      assertThatIllegalArgumentException()
          .isThrownBy(() -> store.lock("a").withTtl(Duration.ofMillis(499)));
      assertThat(store.lock("é".repeat(100)).tryAcquire(Duration.ZERO)).isPresent();
    }
  }
}
