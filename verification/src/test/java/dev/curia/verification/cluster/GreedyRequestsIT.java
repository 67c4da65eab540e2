package dev.curia.verification.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.verification.redis.RespClient;
import dev.curia.verification.redis.RespValue;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Test;

/**
 * Requests that killed or hung every replica of release 0.1.0, and large ones that must succeed.
 */
class GreedyRequestsIT extends ClusterFixture {
  private static final int MIB = 1 << 20;

  private ProcessCluster cluster;

  private RespClient start(int... heapsMiB) throws IOException {
    cluster = cluster == null ? cluster(3) : cluster;
    cluster.launched();
    IntStream.range(0, 3).forEach(i -> cluster.server(i).heap(heapsMiB[i % heapsMiB.length]));
    cluster.start();
    return connect(0);
  }

  private RespClient connect(int index) throws IOException {
    return closeLater(new RespClient(cluster.server(index).port()));
  }

  private void assertSurvivesARestart() {
    cluster.servers().forEach(Server::checkNotCrashed);
    cluster.servers().forEach(Server::kill);
    cluster.start();
    assertThat(succeeds(cluster.curia("verify", "--server", cluster.server(0).address())))
        .contains("All replicas agree");
  }

  private static List<String> words(String head, int count, IntFunction<List<String>> tail) {
    List<String> words = new ArrayList<>(List.of(head.split(" ", -1)));
    IntStream.range(0, count).forEach(i -> words.addAll(tail.apply(i)));
    return words;
  }

  private static RespValue call(RespClient client, List<String> words) throws IOException {
    return client.pipeline(List.of(words)).get(0);
  }

  private static List<List<String>> times(int count, String... requests) {
    List<List<String>> once =
        Stream.of(requests).map(request -> List.of(request.split(" ", -1))).toList();
    return Collections.nCopies(count, once).stream().flatMap(List::stream).toList();
  }

  private static List<List<String>> transaction(List<List<String>> requests) {
    return Stream.of(times(1, "multi"), requests, times(1, "exec")).flatMap(List::stream).toList();
  }

  private static RespValue last(List<RespValue> replies) {
    return replies.get(replies.size() - 1);
  }

  /** Repeats the request until memory is full, and gives how often it ran. */
  private static int fill(RespClient client, IntFunction<List<String>> request) throws IOException {
    for (int count = 0; ; count++) {
      RespValue reply = call(client, request.apply(count));
      if (reply.type() == '-') {
        assertThat(reply.text()).startsWith("OOM");
        return count;
      }
    }
  }

  @Test
  void shortRequestsThatAskForMuchMemory() throws IOException {
    RespClient client = start(512);
    assertThat(client.pipeline(times(700, "setbit tmp 16000000 1", "del tmp")))
        .allMatch(reply -> reply.type() == ':');

    client.call("mset", "doc:1", "x".repeat(100_000), "doc:2", "y".repeat(100_000));
    call(client, words("rpush ids", 20_000, i -> List.of("" + (1 + i % 2))));
    RespValue sorted = client.call("sort_ro", "ids", "by", "doc:*", "alpha", "limit", "0", "10");
    assertThat(sorted.elements().size() == 10 || sorted.text().contains("limit on work")).isTrue();

    List<RespClient> crowd = new ArrayList<>();
    for (int i = 0; i < 40; i++) {
      crowd.add(connect(i % 3));
      crowd.get(i).send(times(1, "setbit bits" + i + " 268435455 1"));
    }
    int stored = 0;
    for (RespClient one : crowd) {
      RespValue reply = one.read();
      assertThat(reply.toString()).matches(":0|-OOM.*");
      stored += reply.type() == ':' ? 1 : 0;
    }
    assertThat(stored).isEqualTo(3);

    String script =
        "redis.call('zpopmin', 'z') for i = 1, 20000 do redis.call('zadd', 'z', i, ARGV[1] .. ':' .. i) end";
    fill(client, i -> List.of("eval", script, "0", "" + i));
    assertThat(cluster.server(0).info("used_memory"))
        .isLessThanOrEqualTo(cluster.server(0).info("maxmemory"));
    assertThat(cluster.server(0).process().output().lines())
        .filteredOn(line -> line.contains("what does not fit"))
        .hasSize(1);
    assertThat(succeeds(cluster.curia("status", "--server", cluster.server(1).address())))
        .containsPattern("limit of 192.*MiB, and writes have been refused");
    assertSurvivesARestart();
  }

  @Test
  void requestsThatAskForMuchTime() throws IOException {
    RespClient client = start(512);
    List<String> endless = List.of("eval", "while true do end", "0");
    assertThat(last(client.pipeline(transaction(Collections.nCopies(5_000, endless)))).text())
        .contains("limit on work");

    client.call("set", "a".repeat(30_000_000), "v");
    assertThat(client.call("keys", "*" + "a".repeat(4_000) + "b").text()).contains("limit on work");
    client.call("flushall");

    assertThat(call(client, words("mset", 400_000, i -> List.of(colliding(i), "v"))).text())
        .isEqualTo("OK");
    assertThat(client.call("get", colliding(399_999)).text()).isEqualTo("v");

    List<String> legal =
        List.of("eval", "for i = 1, 2e7 do end return redis.call('incr', KEYS[1])", "1", "n");
    client.send(Collections.nCopies(5_000, legal));
    assertThat(List.of(client.read().text(), client.read().text())).containsExactly("1", "2");
    assertThat(Long.parseLong(connect(1).call("get", "n").text())).isLessThan(10);
    assertSurvivesARestart();
  }

  /** Adding the CRC's polynomial anywhere in a key leaves its hash as it was. */
  private static String colliding(int number) {
    char[] key = new char[24];
    int[] polynomial = {0xF1, 0x76, 0xEC, 0x05, 0x01};
    for (int bit = 0; bit < 20; bit++) {
      for (int i = 0; (number >> bit & 1) == 1 && i < polynomial.length; i++) {
        key[bit + i] ^= (char) polynomial[i];
      }
    }
    return new String(key);
  }

  @Test
  void ordinaryLargeWorkSucceeds() throws IOException {
    RespClient client = start(512);
    assertThat(client.call("set", "large", "v".repeat(32 * MIB)).text()).isEqualTo("OK");
    assertThat(connect(1).call("getdel", "large").text()).hasSize(32 * MIB);

    List<List<String>> sets =
        IntStream.range(0, 100_000).mapToObj(i -> List.of("set", "key:" + i, "value")).toList();
    assertThat(last(client.pipeline(transaction(sets))).elements()).hasSize(100_000);
    client.call("flushall");

    for (int part = 0; part < 20; part++) {
      int first = part * 50_000;
      call(
          client,
          words(
              "zadd z", 50_000, i -> List.of("" + (1.7e9 + (first + i) / 7.0), "m" + (first + i))));
    }
    assertThat(connect(1).call("zrange", "z", "0", "-1", "withscores").elements())
        .hasSize(2_000_000);
    assertThat(client.call("zremrangebyscore", "z", "-inf", "+inf").text()).isEqualTo("1000000");
    assertThat(call(client, words("sadd s", 1_000_000, i -> List.of("m" + i))).text())
        .isEqualTo("1000000");
    assertThat(connect(2).call("smembers", "s").elements()).hasSize(1_000_000);
    assertThat(client.call("del", "s").text()).isEqualTo("1");
    cluster.servers().forEach(Server::checkNotCrashed);
  }

  @Test
  void watchesOfAbsentKeysCountAndAFlushFreesThem() throws IOException {
    RespClient client = start(128);
    List<String> replies = new ArrayList<>();
    for (int part = 0; part < 27; part++) {
      int first = part * 13_000;
      replies.add(call(client, words("watch", 13_000, i -> List.of("k" + (first + i)))).toString());
      client.call("unwatch");
    }
    assertThat(replies).startsWith("+OK").last().asString().startsWith("-OOM");
    client.call("flushall");
    assertThat(cluster.server(0).info("used_memory")).isLessThan(1_000);
    assertSurvivesARestart();
  }

  @Test
  void oneListMayFillTheMemory() throws IOException {
    cluster = cluster(3).flags("--max-memory", "80m");
    RespClient client = start(256);
    String job = "j".repeat(4096);
    assertThat(fill(client, i -> words("lpush jobs", 100, each -> List.of(job))))
        .isGreaterThan(190);
    // The queue goes on turning over while checkpoints are taken.
    for (int i = 0; i < 400; i++) {
      assertThat(client.call("rpop", "jobs", "100").elements()).hasSize(100);
      assertThat(call(client, words("lpush jobs", 100, each -> List.of(job))).type())
          .isEqualTo(':');
    }
    succeeds(
        cluster.curia(
            "backup", "--server", cluster.server(0).address(), "" + directory.resolve("backup")));
    assertSurvivesARestart();
  }

  @Test
  void theSmallestMemberSetsTheLimitAndASnapshotNeedsNoSecondState() throws IOException {
    RespClient client = start(2048, 256, 256);
    String value = "v".repeat(513 << 10);
    int count = fill(client, i -> List.of("set", "key" + i, value));
    assertThat(count).isBetween(80, 90);

    cluster.server(2).kill();
    for (int i = 0; i < 2 * count; i++) {
      assertThat(client.call("set", "key" + i % count, value).text()).isEqualTo("OK");
    }
    for (Server server : cluster.othersThan(cluster.server(2))) {
      succeeds(
          cluster.curia("backup", "--server", server.address(), "" + directory.resolve("backup")));
    }
    cluster.server(2).start().awaitLog("copied the checkpoint");
    long copied = cluster.server(2).eventually(jedis -> jedis.dbSize());
    assertThat(copied).isEqualTo(count);
    assertSurvivesARestart();
  }

  @Test
  void aLargeMessageReachesAThousandSubscribers() throws IOException {
    RespClient client = start(1024);
    List<RespClient> subscribers = new ArrayList<>();
    for (int i = 0; i < 1_000; i++) {
      subscribers.add(connect(1));
      subscribers.get(i).call("subscribe", "news");
    }
    client.call("publish", "news", "m".repeat(MIB));
    for (RespClient subscriber : subscribers) {
      assertThat(subscriber.read().elements().get(2).text().length()).isEqualTo(MIB);
    }
  }

  @Test
  void idleConnectionsLeaveStorageItsDescriptors() throws IOException {
    cluster = cluster(1).through("prlimit", "--nofile=1024:1024").start();
    RespClient client = connect(0);
    List<RespClient> idle = new ArrayList<>();
    for (int i = 0; i < 1_050; i++) {
      idle.add(connect(0));
    }
    assertThat(idle.get(1_049).read().text()).isEqualTo("ERR max number of clients reached");
    for (int i = 0; i < 120; i++) {
      assertThat(client.call("set", "k", "v".repeat(MIB)).text()).isEqualTo("OK");
    }
  }

  @Test
  void handshakesRunOffTheReplicasThread() throws Exception {
    cluster = cluster(1);
    Path certs = directory.resolve("certs");
    succeeds(cluster.curia("certs", "--dir", "" + certs, "a=127.0.0.1"));
    Server server =
        cluster
            .server(0)
            .flags(
                "--tls-ca",
                certs + "/ca.pem",
                "--tls-cert",
                certs + "/a/cert.pem",
                "--tls-key",
                certs + "/a/key.pem");
    server.start().awaitLog("listening for clients");
    SSLContext tls =
        ((JdkSslContext)
                SslContextBuilder.forClient()
                    .sslProvider(SslProvider.JDK)
                    .trustManager(certs.resolve("ca.pem").toFile())
                    .build())
            .context();
    // Each connects only when its turn has come, since a handshake must end within 10 s of that.
    Callable<Boolean> handshake =
        () -> {
          try (var socket =
              (SSLSocket) tls.getSocketFactory().createSocket("127.0.0.1", server.port())) {
            return socket.getSession().isValid();
          }
        };
    long loopBefore = ticks(server, "curia-loop");
    ExecutorService threads = Executors.newFixedThreadPool(16);
    try {
      for (Future<Boolean> done : threads.invokeAll(Collections.nCopies(1_000, handshake))) {
        assertThat(done.get()).isTrue();
      }
    } finally {
      threads.shutdown();
    }
    assertThat(ticks(server, "curia-client-tl"))
        .isGreaterThan(ticks(server, "curia-loop") - loopBefore);
  }

  /** The processor time of the threads whose names start like this. */
  private static long ticks(Server server, String name) throws IOException {
    long sum = 0;
    try (Stream<Path> threads = Files.list(Path.of("/proc", "" + server.process().pid(), "task"))) {
      for (Path thread : threads.toList()) {
        String stat = Files.readString(thread.resolve("stat"));
        if (stat.contains("(" + name)) {
          sum += Long.parseLong(stat.substring(stat.lastIndexOf(')')).split(" ", -1)[12]);
        }
      }
    }
    return sum;
  }

  /** The wait is not held to a second here, since a test may share its machine. */
  @Test
  void aShortSiege() throws IOException, InterruptedException {
    Siege siege = new Siege();
    siege.seconds = 30;
    siege.hasMachineToItself = false;

    siege.maxWaitMillis = Curia.PATIENCE.toMillis();
    assertThat(siege.run(cluster(3))).isEmpty();
  }
}
