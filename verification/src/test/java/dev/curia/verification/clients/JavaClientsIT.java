package dev.curia.verification.clients;

import static dev.curia.verification.clients.Contest.ROUNDS;
import static dev.curia.verification.clients.Contest.race;
import static dev.curia.verification.cluster.Curia.PATIENCE;
import static dev.curia.verification.cluster.Curia.patiently;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.verification.cluster.Server;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.redis.lettuce.Bucket4jLettuce;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisFuture;
import io.lettuce.core.RedisURI;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.SetArgs;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.SimpleLock;
import net.javacrumbs.shedlock.provider.redis.spring.RedisLockProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.integration.redis.util.RedisLockRegistry;
import org.springframework.integration.redis.util.RedisLockRegistry.RedisLockType;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.RedisProtocol;
import redis.clients.jedis.params.SetParams;

/** Jedis, Lettuce and the libraries built on them, with one contender at each replica. */
class JavaClientsIT extends OnThreeReplicas {
  private static final String UNLOCK =
      "if redis.call('get', KEYS[1]) == ARGV[1] then return redis.call('del', KEYS[1]) end return 0";

  /** No lock may be handed over by expiry. */
  private static final Duration LEASE = Duration.ofMinutes(10);

  private List<RedisClient> lettuce;
  private List<RedisConnectionFactory> spring;

  @BeforeAll
  void connect() {
    lettuce =
        atEachReplica(
            server -> closedAtEnd(RedisClient.create(RedisURI.create(HOST, server.port()))));
    spring = atEachReplica(this::springConnections);
  }

  @ParameterizedTest
  @EnumSource(names = {"RESP2", "RESP3"})
  void jedisUnlocksWithAScriptLoadedAtAnotherReplica(RedisProtocol protocol) throws Exception {
    List<Jedis> clients = jedis(protocol);
    String unlock = clients.get(0).scriptLoad(UNLOCK + " -- " + protocol);
    var contest = new Contest();
    race(
        clients,
        ROUNDS,
        jedis -> {
          String owner = UUID.randomUUID().toString();
          var ifFree = SetParams.setParams().nx().px(LEASE.toMillis());
          patiently("the lock").until(() -> jedis.set("jedis:lock", owner, ifFree) != null);
          contest.work();
          assertThat(jedis.evalsha(unlock, 1, "jedis:lock", owner)).isEqualTo(1L);
        });
    assertThat(contest.mostAtOnce()).isOne();
  }

  @Test
  void jedisTransactionsLoseNoUpdate() throws Exception {
    List<Jedis> clients = jedis(RedisProtocol.RESP2);
    clients.get(0).set("jedis:balance", "0");
    race(clients, ROUNDS, jedis -> patiently("a commit").until(() -> tryDeposit(jedis)));
    assertThat(clients.get(2).get("jedis:balance")).isEqualTo(String.valueOf(3 * ROUNDS));
  }

  @Test
  void jedisWorkersEachGetDifferentJobs() throws Exception {
    List<Jedis> clients = jedis(RedisProtocol.RESP3);
    var lastJob = new AtomicInteger();
    Queue<Integer> done = new ConcurrentLinkedQueue<>();
    race(
        clients,
        ROUNDS,
        jedis -> {
          if (jedis.equals(clients.getFirst())) {
            jedis.rpush("jobs", "" + lastJob.incrementAndGet(), "" + lastJob.incrementAndGet());
          } else {
            done.add(Integer.valueOf(jedis.blpop(0, "jobs").get(1)));
          }
        });
    assertThat(done)
        .containsExactlyInAnyOrderElementsOf(IntStream.rangeClosed(1, 2 * ROUNDS).boxed().toList());
  }

  @Test
  void lettuceLocks() throws Exception {
    var contest = new Contest();
    String[] key = {"lettuce:lock"};
    race(
        lettuce.stream().map(client -> client.connect().sync()).toList(),
        ROUNDS,
        redis -> {
          String owner = UUID.randomUUID().toString();
          var ifFree = SetArgs.Builder.nx().px(LEASE);
          patiently("the lock").until(() -> redis.set(key[0], owner, ifFree) != null);
          contest.work();
          assertThat(redis.<Long>eval(UNLOCK, ScriptOutputType.INTEGER, key, owner)).isOne();
        });
    assertThat(contest.mostAtOnce()).isOne();
  }

  @Test
  void lettucePipelinesKeepTheirOrder() throws Exception {
    Queue<Long> everyone = new ConcurrentLinkedQueue<>();
    race(
        lettuce.stream().map(client -> client.connect().async()).toList(),
        1,
        redis -> {
          List<Long> own = new ArrayList<>();
          for (RedisFuture<Long> reply :
              Stream.generate(() -> redis.incr("lettuce:ids")).limit(1000).toList()) {
            own.add(reply.get(PATIENCE.toSeconds(), SECONDS));
          }
          assertThat(own).isSorted();
          everyone.addAll(own);
        });
    assertThat(everyone).hasSize(3000).doesNotHaveDuplicates();
  }

  @Test
  void lettuceFollowsAKeyThatAnotherReplicaChanges() {
    Queue<String> events = new ConcurrentLinkedQueue<>();
    var follower = lettuce.get(0).connectPubSub();
    follower.addListener(
        new RedisPubSubAdapter<>() {
          @Override
          public void message(String pattern, String channel, String event) {
            events.add(event);
          }
        });
    follower.sync().psubscribe("__keyspace@0__:config:*");
    lettuce.get(1).connect().sync().configSet("notify-keyspace-events", "K$x");
    lettuce.get(2).connect().sync().set("config:colour", "red", SetArgs.Builder.px(50));
    patiently("the events")
        .untilAsserted(() -> assertThat(events).containsExactly("set", "expired"));
  }

  @ParameterizedTest
  @EnumSource
  void springLockRegistry(RedisLockType type) throws Exception {
    List<RedisLockRegistry> registries =
        spring.stream().map(factory -> new RedisLockRegistry(factory, "spring", LEASE)).toList();
    try {
      registries.forEach(registry -> registry.setRedisLockType(type));
      Contest.assertExclusive(registries.stream().map(each -> each.obtain(type.name())).toList());
    } finally {
      registries.forEach(RedisLockRegistry::destroy);
    }
  }

  @Test
  void shedLockRunsAJobAtOneNodeAtATime() throws Exception {
    var contest = new Contest();
    race(
        spring.stream().map(RedisLockProvider::new).toList(),
        ROUNDS,
        node -> {
          SimpleLock lock =
              patiently("the lock")
                  .until(() -> node.lock(job("report", Duration.ZERO)), taken -> taken.isPresent())
                  .orElseThrow();
          contest.work();
          lock.unlock();
        });
    assertThat(contest.mostAtOnce()).isOne();
  }

  @Test
  void shedLockKeepsAFinishedJobFromRunningAgain() throws Exception {
    var runs = new AtomicInteger();
    race(
        spring.stream().map(RedisLockProvider::new).toList(),
        ROUNDS,
        node ->
            node.lock(job("invoices", LEASE))
                .ifPresent(lock -> {
                  runs.incrementAndGet();
                  lock.unlock();
                }));
    assertThat(runs).hasValue(1);
  }

  @Test
  void bucket4jGivesOutExactlyItsTokens() throws Exception {
    int tokens = 2 * ROUNDS;
    var limit =
        BucketConfiguration.builder()
            .addLimit(bucket -> bucket.capacity(tokens).refillIntervally(1, Duration.ofDays(1)))
            .build();
    List<Bucket> buckets =
        lettuce.stream()
            .map(client -> Bucket4jLettuce.casBasedBuilder(client).build())
            .<Bucket>map(manager -> manager.getProxy("bucket".getBytes(UTF_8), () -> limit))
            .toList();
    var granted = new AtomicInteger();
    race(buckets, ROUNDS, bucket -> granted.addAndGet(bucket.tryConsume(1) ? 1 : 0));
    assertThat(granted).hasValue(tokens);
  }

  private static boolean tryDeposit(Jedis jedis) {
    jedis.watch("jedis:balance");
    int balance = Integer.parseInt(jedis.get("jedis:balance"));
    try (var transaction = jedis.multi()) {
      transaction.set("jedis:balance", String.valueOf(balance + 1));
      return transaction.exec() != null;
    }
  }

  private static LockConfiguration job(String name, Duration lockedAtLeast) {
    return new LockConfiguration(Instant.now(), name, LEASE, lockedAtLeast);
  }

  private List<Jedis> jedis(RedisProtocol protocol) {
    var config =
        DefaultJedisClientConfig.builder()
            .protocol(protocol)
            .timeoutMillis((int) PATIENCE.toMillis())
            .build();
    return atEachReplica(server -> closedAtEnd(new Jedis(HOST, server.port(), config)));
  }

  private RedisConnectionFactory springConnections(Server server) {
    var factory = new LettuceConnectionFactory(HOST, server.port());
    factory.start();
    closedAtEnd(factory::destroy);
    return factory;
  }
}
