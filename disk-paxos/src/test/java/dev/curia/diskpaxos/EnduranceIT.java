package dev.curia.diskpaxos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.diskpaxos.table.Registers;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Wears one register out: all the locks here share it, and so share its seats. */
class EnduranceIT {
  private static final int CONTENDERS = 16;
  private static final int KILLS = 1000;
  private static final int ACQUISITIONS_PER_KILL = 10;
  private static final List<String> NAMES =
      IntStream.iterate(0, i -> i + 1)
          .mapToObj(i -> "lock-" + i)
          .filter(name -> Registers.ofLock(Registers.name(name)) == 0)
          .limit(5)
          .toList();

  private record Contender(Client client, Future<?> work) {}

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Semaphore acquisitions = new Semaphore(0);
  private final Map<String, Long> tokens = new ConcurrentHashMap<>();
  private final Queue<Object> faults = new ConcurrentLinkedQueue<>();

  @Test
  @Timeout(600)
  void aWornStoreGrantsAFreeLockAtOnce(@TempDir Path directory) throws Exception {
    List<String> disks = Disks.init(directory);
    Contender[] contenders = new Contender[CONTENDERS];
    for (int i = 0; i < CONTENDERS; i++) {
      contenders[i] = start(disks, i);
    }
    Random random = new Random(1);
    for (int kill = 0; kill < KILLS; kill++) {
      acquisitions.acquire(ACQUISITIONS_PER_KILL);
      // Kills at any point of a call, and not just after a grant.
      TimeUnit.MICROSECONDS.sleep(random.nextInt(3000));
      int victim = random.nextInt(CONTENDERS);
      kill(contenders[victim]);
      contenders[victim] = start(disks, victim);
    }
    for (Contender contender : contenders) {
      kill(contender);
    }
    threads.shutdown();
    System.out.println(DiskStore.status(disks).disks());

    // Far too short a timeout to wait for a seat.
    try (DiskStore store = DiskStore.open(disks, Duration.ofSeconds(2));
        Lease lease = store.lock(NAMES.get(4)).onWait(faults::add).acquire()) {
      assertThat(tokens.values()).allMatch(token -> token < lease.token());
    }
    assertThat(faults).isEmpty();
    assertThat(Disks.problems(disks)).containsOnly("ok");
  }

  private Contender start(List<String> disks, int number) throws Exception {
    Client client = new Client(disks);
    return new Contender(client, threads.submit(() -> contend(client, NAMES.get(number % 4))));
  }

  private void kill(Contender contender) {
    contender.client.kill();
    contender.work.cancel(true);
    threads.execute(contender.client::close);
  }

  private void contend(Client client, String name) {
    Lock lock = client.store.lock(name).withTtl(Duration.ofMillis(500));
    while (!client.isKilled()) {
      try (Lease lease = lock.acquire()) {
        tokens.compute(name, (_, last) -> fence(last, lease));
        acquisitions.release();
      } catch (IOException | InterruptedException e) {
        if (!client.isKilled()) {
          faults.add(e);
        }
      }
    }
  }

  private Long fence(Long lastToken, Lease lease) {
    if (!lease.isHeld()) {
      return lastToken;
    }
    if (lastToken != null && lastToken >= lease.token()) {
      faults.add("token " + lease.token() + " after " + lastToken);
    }
    return lease.token();
  }
}
