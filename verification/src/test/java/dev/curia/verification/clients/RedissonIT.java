package dev.curia.verification.clients;

import static dev.curia.verification.clients.Contest.ROUNDS;
import static dev.curia.verification.clients.Contest.race;
import static dev.curia.verification.cluster.Curia.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.verification.cluster.Curia;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RStream;
import org.redisson.api.RateType;
import org.redisson.api.RedissonClient;
import org.redisson.api.map.event.EntryCreatedListener;
import org.redisson.api.stream.StreamAddArgs;
import org.redisson.api.stream.StreamCreateGroupArgs;
import org.redisson.api.stream.StreamMessageId;
import org.redisson.api.stream.StreamReadGroupArgs;
import org.redisson.config.Config;
import redis.clients.jedis.Jedis;

/** Redisson's synchronizers, with one contender at each replica. */
class RedissonIT extends OnThreeReplicas {
  private List<RedissonClient> clients;

  @BeforeAll
  void connect() {
    clients =
        atEachReplica(server -> {
          // A waiter that misses a release would wake when the lease ends, and hide the loss.
          var config = new Config().setLockWatchdogTimeout(Duration.ofHours(1).toMillis());
          config.useSingleServer().setAddress("redis://" + server.address());
          RedissonClient client = Redisson.create(config);
          closedAtEnd(client::shutdown);
          return client;
        });
  }

  @Test
  void lock() throws Exception {
    Contest.assertExclusive(each(client -> client.getLock("lock")));
  }

  @Test
  void fencedLockGivesRisingTokens() throws Exception {
    var contest = new Contest();
    List<Long> tokens = new CopyOnWriteArrayList<>();
    race(
        each(client -> client.getFencedLock("fenced")),
        ROUNDS,
        lock -> {
          tokens.add(lock.lockAndGetToken());
          contest.work();
          lock.unlock();
        });
    assertThat(contest.mostAtOnce()).isOne();
    assertThat(tokens).isSorted().doesNotHaveDuplicates();
  }

  @Test
  void fairLock() throws Exception {
    Contest.assertExclusive(each(client -> client.getFairLock("fair")));
  }

  @Test
  void fairLockServesInOrderOfArrival() {
    Jedis observer = closedAtEnd(cluster.server(0).connect());
    RLock held = clients.get(0).getFairLock("queue");
    assertThat(held.tryLock()).isTrue();
    List<Integer> served = new CopyOnWriteArrayList<>();
    List<CompletableFuture<Void>> waiters = new ArrayList<>();
    for (int i = 1; i <= 6; i++) {
      int place = i;
      RLock lock = clients.get(place % 3).getFairLock("queue");
      Runnable visit =
          () -> {
            lock.lock();
            try {
              served.add(place);
            } finally {
              lock.unlock();
            }
          };
      waiters.add(CompletableFuture.runAsync(visit, Thread.ofPlatform()::start));
      patiently("the waiter").until(() -> observer.llen("redisson_lock_queue:{queue}") == place);
    }
    held.unlock();
    waiters.forEach(CompletableFuture::join);
    assertThat(served).containsExactly(1, 2, 3, 4, 5, 6);
  }

  @Test
  void readersShareALockAndKeepAWriterOut() {
    var locks = each(client -> client.getReadWriteLock("shared"));
    assertThat(locks.get(0).readLock().tryLock()).isTrue();
    assertThat(locks.get(1).readLock().tryLock()).isTrue();
    assertThat(locks.get(2).writeLock().tryLock()).isFalse();
    locks.get(0).readLock().unlock();
    assertThat(locks.get(2).writeLock().tryLock()).isFalse();
    locks.get(1).readLock().unlock();
    assertThat(locks.get(2).writeLock().tryLock()).isTrue();
    assertThat(locks.get(0).readLock().tryLock()).isFalse();
  }

  @Test
  void writersAndAReaderTakeTurns() throws Exception {
    var locks = each(client -> client.getReadWriteLock("document"));
    Contest.assertExclusive(
        List.of(locks.get(0).writeLock(), locks.get(1).readLock(), locks.get(2).writeLock()));
  }

  @Test
  void semaphore() throws Exception {
    var semaphores = each(client -> client.getSemaphore("semaphore"));
    assertThat(semaphores.get(0).trySetPermits(2)).isTrue();
    assertThat(semaphores).map(each -> each.tryAcquire()).containsExactly(true, true, false);
    semaphores.get(2).release(2);
    var contest = new Contest();
    race(
        semaphores,
        ROUNDS,
        semaphore -> {
          semaphore.acquire();
          contest.work();
          semaphore.release();
        });
    assertThat(contest.mostAtOnce()).isLessThanOrEqualTo(2);
    assertThat(semaphores.get(1).availablePermits()).isEqualTo(2);
  }

  @Test
  void rateLimiterGivesOutExactlyItsPermits() throws Exception {
    var limiters = each(client -> client.getRateLimiter("daily"));
    limiters.get(0).trySetRate(RateType.OVERALL, 2 * ROUNDS, Duration.ofDays(1));
    var granted = new AtomicInteger();
    race(limiters, ROUNDS, limiter -> granted.addAndGet(limiter.tryAcquire() ? 1 : 0));
    assertThat(granted).hasValue(2 * ROUNDS);
  }

  @Test
  void rateLimiterTakesBackOldPermits() {
    var limiters = each(client -> client.getRateLimiter("brief"));
    limiters.get(0).trySetRate(RateType.OVERALL, 1, Duration.ofMillis(100));
    assertThat(limiters.get(1).tryAcquire()).isTrue();
    patiently("the next permit").until(() -> limiters.get(2).tryAcquire());
  }

  @Test
  void aGroupReadsAStreamThatIsWrittenElsewhere() {
    List<RStream<String, String>> streams = each(client -> client.getStream("events"));
    streams.get(0).createGroup(StreamCreateGroupArgs.name("workers").makeStream());
    var waiting =
        streams
            .get(1)
            .readGroupAsync(
                "workers", "w", StreamReadGroupArgs.neverDelivered().timeout(Curia.PATIENCE));
    StreamMessageId id = streams.get(0).add(StreamAddArgs.entry("colour", "red"));
    assertThat(waiting.toCompletableFuture().join()).isEqualTo(Map.of(id, Map.of("colour", "red")));
    assertThat(streams.get(2).getPendingInfo("workers").getTotal()).isOne();
    assertThat(streams.get(2).ack("workers", id)).isOne();
    assertThat(streams.get(2).getInfo().getLastGeneratedId()).isEqualTo(id);
  }

  @Test
  void cacheListenersHearOfAnotherReplicasEntries() {
    List<String> heard = new CopyOnWriteArrayList<>();
    EntryCreatedListener<String, String> listener = event -> heard.add(event.getValue());
    clients.get(0).getMapCache("sessions").addListener(listener);
    clients.get(1).getMapCache("sessions").put("id", "alice", 1, TimeUnit.HOURS);
    patiently("the listener").until(() -> heard.equals(List.of("alice")));
  }

  @Test
  void aNativeCachesEntriesExpire() {
    var caches = each(client -> client.getMapCacheNative("native"));
    caches.get(0).put("brief", 1, Duration.ofMillis(100));
    caches.get(0).put("long", 2, Duration.ofHours(1));
    patiently("the expiry").until(() -> caches.get(1).readAllKeySet().equals(Set.of("long")));
  }

  private <T> List<T> each(Function<RedissonClient, T> object) {
    return clients.stream().map(object).toList();
  }
}
