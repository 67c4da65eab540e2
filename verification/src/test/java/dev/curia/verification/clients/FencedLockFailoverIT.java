package dev.curia.verification.clients;

import static dev.curia.verification.cluster.Curia.patiently;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.verification.cluster.Ports;
import dev.curia.verification.cluster.Server;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.redisson.Redisson;
import org.redisson.api.RFencedLock;
import org.redisson.api.RedissonClient;
import org.redisson.client.RedisException;
import org.redisson.config.Config;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisConnectionException;

/**
 * Redisson's fenced lock through HAProxy, while each replica in turn is killed and restarted. One
 * lock is held throughout, and another keeps changing hands.
 */
class FencedLockFailoverIT extends OnThreeReplicas {
  /** Renewals come every third of this. One that a kill loses times out in 3 s, before the next. */
  private static final Duration LEASE = Duration.ofSeconds(12);

  private static final int HANDOVERS = 10;

  private final int port = Ports.free();
  private final Contest contest = new Contest();
  private final List<Long> tokens = new CopyOnWriteArrayList<>();
  private FutureTask<?> contenders;
  private volatile boolean stopping;

  @Test
  void theHolderKeepsItsLockAndTokensOnlyRise() throws Exception {
    startBalancer();
    RFencedLock kept = connect().getFencedLock("kept");
    long token = kept.lockAndGetToken();
    startContenders();
    awaitHandovers();

    for (Server victim : cluster.servers()) {
      victim.kill();
      awaitHandovers();
      awaitRenewal(cluster.servers().stream().filter(Server::isAlive).findAny().orElseThrow());
      victim.start().awaitServing();
    }

    stopping = true;
    contenders.get();
    assertThat(contest.mostAtOnce()).isOne();
    assertThat(tokens).isSorted().doesNotHaveDuplicates();
    assertThat(kept.isHeldByCurrentThread()).isTrue();
    assertThat(kept.getToken()).isEqualTo(token);
    kept.unlock();
    assertThat(connect().getFencedLock("kept").lockAndGetToken()).isGreaterThan(token);
  }

  private void startBalancer() throws Exception {
    var listen = Map.of("CURIA_LISTEN", HOST + ":" + port);
    Program haproxy =
        closedAtEnd(new Program(cluster, listen, "haproxy", "-db", "-f", "deploy/haproxy.cfg"));
    patiently("HAProxy")
        .ignoreException(JedisConnectionException.class)
        .until(() -> {
          haproxy.assertRunning();
          try (var jedis = new Jedis(HOST, port)) {
            return jedis.ping().equals("PONG");
          }
        });
  }

  private RedissonClient connect() {
    var config = new Config().setLockWatchdogTimeout(LEASE.toMillis());
    config.useSingleServer().setAddress("redis://" + HOST + ":" + port);
    RedissonClient client = Redisson.create(config);
    closedAtEnd(client::shutdown);
    return client;
  }

  private void startContenders() {
    List<RedissonClient> clients = Stream.generate(this::connect).limit(3).toList();
    contenders =
        new FutureTask<>(() -> {
          Contest.race(clients, 1, this::contend);
          return null;
        });
    closedAtEnd(() -> contenders.cancel(true));
    new Thread(contenders, "contenders").start();
  }

  private void contend(RedissonClient client) {
    RFencedLock kept = client.getFencedLock("kept");
    RFencedLock passed = client.getFencedLock("passed");
    while (!stopping && !Thread.currentThread().isInterrupted()) {
      try {
        assertThat(kept.tryLock()).as("a second holder").isFalse();
        Long token = passed.tryLockAndGetToken(200, MILLISECONDS);
        if (token != null) {
          tokens.add(token);
          contest.work();
          // An attempt whose reply was lost may have taken the lock as well.
          do {
            passed.unlock();
          } while (passed.isHeldByCurrentThread());
        }
      } catch (RedisException | IllegalMonitorStateException replyLost) {
        // Redisson gave up on a command, or sent an unlock again that had already run.
      }
    }
  }

  private void awaitHandovers() throws Exception {
    int goal = contest.entries() + HANDOVERS;
    patiently("handovers").until(() -> contest.entries() >= goal || contenders.isDone());
    if (contenders.isDone()) {
      contenders.get();
    }
  }

  private static void awaitRenewal(Server observer) {
    try (Jedis jedis = observer.connect()) {
      long expiry = jedis.pexpireTime("kept");
      assertThat(expiry).as("the kept lock's expiry").isPositive();
      assertThat(
              patiently("a renewal").until(() -> jedis.pexpireTime("kept"), now -> now != expiry))
          .isGreaterThan(expiry);
    }
  }
}
