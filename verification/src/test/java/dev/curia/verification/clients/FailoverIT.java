package dev.curia.verification.clients;

import static dev.curia.verification.cluster.Curia.patiently;

import dev.curia.verification.cluster.Ports;
import dev.curia.verification.cluster.ProcessCluster;
import dev.curia.verification.cluster.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.RedisSentinelClient;

/**
 * Clients outlive the replica that they use. It writes what each of them saw to {@code
 * target/outages.md}, from which the manual has its table.
 */
@Timeout(value = 900, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class FailoverIT {
  private static final String MASTER = "orders";
  private static final String HOST = "127.0.0.1";
  private static final List<String> CLIENTS =
      List.of(
          "jedis",
          "lettuce",
          "redisson",
          "ioredis",
          "ioredis-detector",
          "node-redis",
          "redis-py",
          "haproxy-0",
          "haproxy-1",
          "haproxy-2");

  /**
   * These follow no events and have no timeout, so a frozen master holds them, as it does with
   * Redis.
   */
  private static final Set<String> UNWATCHFUL = Set.of("lettuce", "ioredis");

  private enum Fault {
    KILL,
    FREEZE,
    PARTITION,
    RESTART
  }

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path directory;

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private final List<String> javaLog = new CopyOnWriteArrayList<>();
  private final List<Program> programs = new ArrayList<>();
  private ProcessCluster cluster;

  @Test
  void clientsMoveAwayFromEveryKindOfFailure() throws Exception {
    Map<String, String> rows = new LinkedHashMap<>();
    try (var started =
        new ProcessCluster(directory, 3).proxied().flags("--master-name=" + MASTER).start()) {
      cluster = started;
      for (Fault fault : Fault.values()) {
        String log = fault == Fault.RESTART ? restartWithoutError() : suffer(fault);
        CLIENTS.forEach(
            client -> rows.merge(client, " " + cell(log, client, fault) + " |", String::concat));
      }
    } finally {
      Files.writeString(
          Path.of("target", "outages.md"),
          rows.entrySet().stream()
              .map(row -> "| " + row.getKey() + " |" + row.getValue() + "\n")
              .collect(Collectors.joining()));
    }
  }

  /**
   * No server can prevent that a client sends just as its idle connection is closed, or that
   * Redisson drops a request in flight when it changes its master. So one try in three must be
   * clean.
   */
  private String restartWithoutError() throws Exception {
    List<String> errors = new ArrayList<>();
    for (int tries = 0; tries < 3; tries++) {
      String log = suffer(Fault.RESTART);
      if (!errors.addAll(log.lines().filter(line -> !line.startsWith("pause ")).toList())) {
        return log;
      }
    }
    throw new AssertionError(errors);
  }

  private static String cell(String log, String client, Fault fault) {
    long pause =
        log.lines()
            .filter(line -> line.startsWith("pause " + client + " "))
            .mapToLong(line -> Long.parseLong(line.split(" ", -1)[2]))
            .max()
            .orElse(0);
    long errors = log.lines().filter(line -> line.startsWith("error " + client + " ")).count();
    return fault == Fault.FREEZE && UNWATCHFUL.contains(client)
        ? "stays"
        : pause + " ms, " + errors + " errors";
  }

  private String suffer(Fault fault) throws Exception {
    Set<String> named =
        patiently("agreement on the master")
            .until(
                () ->
                    cluster.servers().stream()
                        .map(FailoverIT::masterNamedBy)
                        .collect(Collectors.toSet()),
                all -> all.size() == 1);
    Server master =
        cluster.servers().stream()
            .filter(server -> named.contains(server.address()))
            .findAny()
            .orElseThrow();
    try {
      startClients();
      awaitWrites(CLIENTS);
      int[] before = logs().mapToInt(String::length).toArray();
      switch (fault) {
        case KILL -> master.kill();
        case FREEZE -> master.freeze();
        case PARTITION -> cluster.isolate(master);
        case RESTART -> rollingRestart();
      }
      awaitWrites(
          CLIENTS.stream()
              .filter(client -> fault != Fault.FREEZE || !UNWATCHFUL.contains(client))
              .toList());
      List<String> logs = logs().toList();
      return IntStream.range(0, before.length)
          .mapToObj(i -> logs.get(i).substring(before[i]))
          .collect(Collectors.joining());
    } finally {
      master.thaw();
      cluster.heal();
      while (!opened.isEmpty()) {
        opened.pop().close();
      }
      programs.clear();
      cluster.start();
    }
  }

  private static String masterNamedBy(Server sentinel) {
    return sentinel.call(jedis -> String.join(":", jedis.sentinelGetMasterAddrByName(MASTER)));
  }

  private void rollingRestart() {
    for (Server server : cluster.servers().reversed()) {
      server.stop().start().awaitServing();
      awaitWrites(CLIENTS);
    }
  }

  private Stream<String> logs() {
    return Stream.concat(
        programs.stream().map(Program::output), Stream.of(String.join("", javaLog)));
  }

  /**
   * So many that none was on its way at the fault, and that a client which has yet to notice a
   * switch does.
   */
  private void awaitWrites(List<String> clients) {
    try (Jedis jedis = cluster.server(0).connect()) {
      Map<String, Long> goals =
          clients.stream()
              .collect(Collectors.toMap(client -> client, client -> count(jedis, client) + 100));
      goals.forEach((client, goal) ->
          patiently("writes from " + client + "; see " + directory)
              .until(() -> {
                for (Program program : programs) {
                  program.assertRunning();
                }
                return count(jedis, client) >= goal;
              }));
    }
  }

  private static long count(Jedis jedis, String key) {
    return Long.parseLong(Objects.requireNonNullElse(jedis.get(key), "0"));
  }

  private void startClients() throws IOException {
    int port = Ports.free();
    Map<String, String> balancer = Map.of("CURIA_LISTEN", HOST + ":" + port);
    opened.push(new Program(cluster, balancer, "haproxy", "-db", "-f", "deploy/haproxy.cfg"));
    programs.add(new Program(cluster, balancer, "node", "verification/src/test/node/failover.mjs"));
    programs.add(new Program(cluster, Program.PYTHON, "verification/src/test/python/failover.py"));
    programs.forEach(opened::push);
    List<String> addresses = cluster.servers().stream().map(Server::address).toList();

    var jedis =
        RedisSentinelClient.builder()
            .masterName(MASTER)
            .sentinels(
                addresses.stream()
                    .map(HostAndPort::from)
                    .collect(Collectors.toCollection(LinkedHashSet::new)))
            .build();
    keepCounting("jedis", jedis, jedis::incr);

    var lettuce =
        io.lettuce.core.RedisClient.create(
            "redis-sentinel://" + String.join(",", addresses) + "?sentinelMasterId=" + MASTER);
    keepCounting("lettuce", lettuce, lettuce.connect().sync()::incr);

    var config = new Config();
    config
        .useSentinelServers()
        .setMasterName(MASTER)
        .setSentinelAddresses(addresses.stream().map(address -> "redis://" + address).toList());
    RedissonClient redisson = Redisson.create(config);
    keepCounting(
        "redisson", redisson::shutdown, key -> redisson.getAtomicLong(key).incrementAndGet());
  }

  private void keepCounting(String key, AutoCloseable client, ToLongFunction<String> increment) {
    AtomicBoolean isOver = new AtomicBoolean();
    Thread counter =
        Thread.ofPlatform()
            .daemon()
            .start(() -> {
              long last = increment.applyAsLong(key);
              for (long since = System.nanoTime();
                  !isOver.get();
                  LockSupport.parkNanos(5_000_000)) {
                try {
                  long value = increment.applyAsLong(key);
                  long millis = (System.nanoTime() - since) / 1_000_000;
                  javaLog.add(
                      (value == last + 1 ? "" : "repeat " + key + "\n")
                          + (millis > 50 ? "pause " + key + " " + millis + "\n" : ""));
                  last = value;
                  since = System.nanoTime();
                } catch (RuntimeException failure) {
                  javaLog.add("error " + key + " " + failure + "\n");
                }
              }
            });
    opened.push(client);
    opened.push(() -> {
      isOver.set(true);
      counter.join(Duration.ofSeconds(5));
    });
  }
}
