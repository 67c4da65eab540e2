package dev.curia.verification.clients;

import static dev.curia.verification.cluster.Curia.patiently;

import dev.curia.verification.cluster.Server;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.RedisSentinelClient;
import redis.clients.jedis.exceptions.JedisException;

/** Six clients find the cluster through Sentinel's commands, and outlive the replica they use. */
class SentinelIT extends OnThreeReplicas {
  private static final String MASTER = "curia";

  private List<Callable<?>> javaClients;
  private List<Program> programs;

  @Test
  void everyClientFailsOver() throws Exception {
    Server master = cluster.server(0);
    for (Server sentinel : cluster.servers()) {
      patiently("agreement on the master")
          .until(() -> masterNamedBy(sentinel), master.address()::equals);
    }
    programs =
        List.of(
            closedAtEnd(new Program(cluster, "node", "verification/src/test/node/sentinel.mjs")),
            closedAtEnd(
                new Program(cluster, Program.PYTHON, "verification/src/test/python/sentinel.py")));
    javaClients = List.of(jedis(), lettuce(), redisson());
    awaitWritesFromEveryClient(cluster.server(2));

    master.kill();
    awaitWritesFromEveryClient(cluster.server(2));
  }

  private static String masterNamedBy(Server sentinel) {
    try (Jedis jedis = sentinel.connect()) {
      return String.join(":", jedis.sentinelGetMasterAddrByName(MASTER));
    }
  }

  private void awaitWritesFromEveryClient(Server observer) {
    for (Callable<?> write : javaClients) {
      patiently("a write")
          .ignoreExceptionsMatching(SentinelIT::isFromAClient)
          .until(() -> write.call() != null);
    }
    try (Jedis jedis = observer.connect()) {
      for (String counter : List.of("ioredis", "node-redis", "redis-py")) {
        // One write may have been on its way when the replica died.
        long goal = jedis.incrBy(counter, 0) + 2;
        patiently("writes from " + counter)
            .until(() -> {
              for (Program program : programs) {
                program.assertRunning();
              }
              return jedis.incrBy(counter, 0) >= goal;
            });
      }
    }
  }

  private static boolean isFromAClient(Throwable failure) {
    return failure instanceof JedisException
        || failure instanceof RedisException
        || failure instanceof org.redisson.client.RedisException;
  }

  private Callable<?> jedis() {
    var sentinels = Set.copyOf(atEachReplica(server -> new HostAndPort(HOST, server.port())));
    var client =
        closedAtEnd(RedisSentinelClient.builder().masterName(MASTER).sentinels(sentinels).build());
    return () -> client.incr("jedis");
  }

  private Callable<?> lettuce() {
    String sentinels = String.join(",", atEachReplica(Server::address));
    var uri = RedisURI.create("redis-sentinel://" + sentinels + "?sentinelMasterId=" + MASTER);
    var client = closedAtEnd(RedisClient.create(uri)).connect().sync();
    return () -> client.incr("lettuce");
  }

  private Callable<?> redisson() {
    var config = new Config();
    config
        .useSentinelServers()
        .setMasterName(MASTER)
        .setSentinelAddresses(atEachReplica(server -> "redis://" + server.address()));
    RedissonClient client = Redisson.create(config);
    closedAtEnd(client::shutdown);
    return () -> client.getAtomicLong("redisson").incrementAndGet();
  }
}
