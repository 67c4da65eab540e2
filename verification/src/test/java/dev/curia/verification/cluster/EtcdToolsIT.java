package dev.curia.verification.cluster;

import static dev.curia.verification.cluster.Curia.patiently;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcd.jetcd.ByteSequence;
import io.etcd.jetcd.Client;
import io.etcd.jetcd.options.WatchOption;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/**
 * The {@code etcdctl} on the path, jetcd and the {@code curia} command, on a cluster that serves
 * etcd's API.
 */
class EtcdToolsIT extends ClusterFixture {
  private Curia etcdctl(Server server, String... words) {
    return new Curia(
        List.of(
            "etcdctl",
            "--command-timeout=60s",
            "--dial-timeout=60s",
            "--endpoints=" + server.address()),
        Map.of(),
        List.of(words),
        directory.resolve("etcdctl-" + UUID.randomUUID()));
  }

  private String ask(Server server, String... words) {
    return succeeds(etcdctl(server, words).awaitExit());
  }

  private static void awaitOutput(Curia program, String text) {
    patiently(text).untilAsserted(() -> assertThat(program.output()).contains(text));
  }

  @Test
  void etcdctl() throws IOException {
    ProcessCluster cluster = cluster(3).etcd().start();
    Server a = cluster.server(0);
    Server c = cluster.server(2);
    ask(a, "put", "a", "1");
    Curia watch = closeLater(etcdctl(c, "watch", "--rev", "1", "a"));
    awaitOutput(watch, "PUT\na\n1\n");
    c.kill();
    ask(a, "put", "a", "2");
    c.start().awaitServing();
    ask(a, "del", "a");
    awaitOutput(watch, "PUT\na\n1\nPUT\na\n2\nDELETE\na\n");

    assertThat(ask(c, "get", "a", "--rev", "2")).isEqualTo("a\n1\n");
    ask(a, "compact", "4");
    assertThat(fails(etcdctl(c, "get", "a", "--rev", "2").awaitExit()))
        .contains("has been compacted");
    String lease = ask(a, "lease", "grant", "600").split(" ", -1)[1];
    ask(a, "put", "k", "v", "--lease", lease);
    assertThat(ask(c, "lease", "keep-alive", "--once", lease)).contains("TTL(600)");
    assertThat(ask(c, "lease", "timetolive", "--keys", lease)).contains("keys([k])");
    assertThat(ask(c, "lock", "job", "echo", "held")).contains("held");
    awaitOutput(closeLater(etcdctl(a, "elect", "boss", "ann")), "ann");
    awaitOutput(closeLater(etcdctl(c, "elect", "--listen", "boss")), "ann");
    assertThat(ask(a, "member", "list")).contains("http://" + c.address());
    assertThat(ask(a, "endpoint", "status", "--cluster").lines()).hasSize(3);
    assertThat(ask(a, "endpoint", "health")).contains("is healthy");
    assertThat(fails(etcdctl(a, "member", "remove", "1").awaitExit()))
        .contains("Unimplemented", "curia member remove");

    for (String words :
        List.of(
            "user add root:secret",
            "user grant-role root root",
            "role add app",
            "role grant-permission app readwrite app/ --prefix",
            "user add ann:hers",
            "user grant-role ann app",
            "auth enable")) {
      ask(a, words.split(" ", -1));
    }
    ask(c, "--user=ann:hers", "put", "app/k", "v");
    assertThat(fails(etcdctl(c, "--user=ann:hers", "get", "k").awaitExit()))
        .contains("permission denied");

    String login = post(a, "auth/authenticate", "", "{\"name\":\"ann\",\"password\":\"hers\"}");
    String token = login.replaceFirst(".*\"token\":\"(.*)\".*", "$1");
    assertThat(post(c, "kv/range", token, "{\"key\":\"YXBwL2s=\"}")).contains("\"value\":\"dg==\"");
  }

  private String post(Server server, String path, String token, String json) {
    List<String> curl =
        List.of(
            "curl",
            "-sS",
            "--noproxy",
            "*",
            "-H",
            "Authorization: " + token,
            "-d",
            json,
            server.address() + "/v3/" + path);
    return succeeds(
        new Curia(curl, Map.of(), List.of(), directory.resolve("curl.log")).awaitExit());
  }

  @Test
  void jetcdWorksAndLosesNoRequestToARollingRestart() throws Exception {
    ProcessCluster cluster = cluster(3).etcd().start();
    ByteSequence key = ByteSequence.from("k", UTF_8);
    String[] all =
        cluster.servers().stream()
            .map(server -> "http://" + server.address())
            .toArray(String[]::new);
    try (Client client = Client.builder().endpoints(all).build()) {
      List<Long> heard = new CopyOnWriteArrayList<>();
      client
          .getWatchClient()
          .watch(
              key,
              WatchOption.builder().withRevision(1).build(),
              response ->
                  response
                      .getEvents()
                      .forEach(event -> heard.add(event.getKeyValue().getVersion())));
      long lease = client.getLeaseClient().grant(600).get().getID();
      assertThat(client.getLeaseClient().keepAliveOnce(lease).get().getTTL()).isEqualTo(600);
      ByteSequence lock = client.getLockClient().lock(key, lease).get().getKey();
      client.getLockClient().unlock(lock).get();
      client.getElectionClient().campaign(key, lease, key).get();
      assertThat(client.getElectionClient().leader(key).get().getKv().getValue()).isEqualTo(key);

      CompletableFuture<?> restarts =
          CompletableFuture.runAsync(() ->
              cluster
                  .servers()
                  .forEach(server -> {
                    server.stop().start();
                    cluster.start();
                  }));
      long puts = 0;
      for (; !restarts.isDone(); puts++) {
        client.getKVClient().put(key, key).get();
        LockSupport.parkNanos(10_000_000);
      }
      restarts.join();
      List<Long> versions = LongStream.rangeClosed(1, puts).boxed().toList();
      patiently("every event").untilAsserted(() -> assertThat(heard).isEqualTo(versions));
    }
  }

  @Test
  void aDevelopmentCluster() {
    int port = Ports.freeRange(3);
    Curia dev =
        closeLater(
            Curia.start(
                directory.resolve("dev.log"),
                "dev",
                "--api",
                "etcd",
                "--port",
                "" + port,
                "--data",
                "" + directory.resolve("dev")));
    awaitOutput(dev, "ready");

    // It prints two commands to try.
    List<String> outputs =
        dev.output()
            .lines()
            .map(String::strip)
            .filter(line -> line.startsWith("etcdctl"))
            .map(line ->
                succeeds(
                    new Curia(
                            List.of(line.split(" ", -1)),
                            Map.of(),
                            List.of(),
                            directory.resolve("tried.log"))
                        .awaitExit()))
            .toList();
    assertThat(outputs).containsExactly("OK\n", "a\n1\n");
  }

  @Test
  void theCuriaCommand() throws IOException {
    Path password = Files.writeString(directory.resolve("password"), "secret\n");
    String login = "--password-file=" + password;
    String metrics = Ports.address(Ports.free());
    ProcessCluster cluster = cluster(1).etcd().flags(login);
    Server first = cluster.server(0).flags("--metrics", metrics);
    cluster.start();
    String at = "--server=" + first.address();
    ask(first, "--user=root:secret", "put", "k", "kept");

    Server newcomer = cluster.addServer();
    succeeds(cluster.curia("member", "add", newcomer.entry(), at, login));
    newcomer.start().awaitServing();
    assertThat(cluster.curia("status", at, login).output()).contains("2 of 2 replicas vote");
    assertThat(
            succeeds(
                cluster.curia(
                    "bench",
                    at + "," + newcomer.address(),
                    login,
                    "--workload=lock",
                    "--warm-up=0",
                    "--seconds=1")))
        .contains("lock");
    try (InputStream in =
        URI.create("http://" + metrics + "/metrics")
            .toURL()
            .openConnection(Proxy.NO_PROXY)
            .getInputStream()) {
      assertThat(new String(in.readAllBytes(), UTF_8))
          .contains("curia_keys 1.0", "curia_requests_total", "curia_commit_seconds_count");
    }

    Path live = directory.resolve("live");
    Path salvaged = directory.resolve("salvaged");
    succeeds(cluster.curia("backup", at, login, "" + live));
    cluster.servers().forEach(Server::kill);
    assertThat(fails(cluster.curia("backup", "--data", "" + first.data(), "" + salvaged)))
        .contains("'etcd'", "--api");
    succeeds(cluster.curia("backup", "--api", "etcd", "--data", "" + first.data(), "" + salvaged));
    for (Path backup : List.of(live, salvaged)) {
      ProcessCluster restored = cluster(1).etcd();
      succeeds(restored.curia("restore", "--data", "" + restored.server(0).data(), "" + backup));
      assertThat(ask(restored.start().server(0), "get", "k")).isEqualTo("k\nkept\n");
    }
  }
}
