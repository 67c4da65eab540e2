package dev.curia.verification.cluster;

import static dev.curia.verification.cluster.Curia.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** The base of tests on real processes. A failed test keeps its directory, with the logs. */
abstract class ClusterFixture {
  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path directory;

  private final List<AutoCloseable> opened = new ArrayList<>();

  /** A cluster that has yet to be started. */
  ProcessCluster cluster(int size) throws IOException {
    Path home = Files.createDirectory(directory.resolve("cluster-" + opened.size()));
    return closeLater(new ProcessCluster(home, size));
  }

  /** A workload that has made some progress. */
  Workload load(ProcessCluster cluster) {
    Workload workload = closeLater(new Workload(cluster));
    workload.awaitProgress(100);
    return workload;
  }

  <T extends AutoCloseable> T closeLater(T resource) {
    opened.add(resource);
    return resource;
  }

  /** Clusters go first, which frees any client that waits for them. */
  @AfterEach
  void closeAll() throws Exception {
    for (AutoCloseable resource : opened) {
      resource.close();
    }
  }

  static String succeeds(Curia.Result result) {
    assertThat(result.status()).as(result.output()).isZero();
    return result.output();
  }

  static String fails(Curia.Result result) {
    assertThat(result.status()).as(result.output()).isNotZero();
    assertThat(result.output()).doesNotContain("\tat ");
    return result.output();
  }

  /** Starts a replica that must exit, and gives its output. */
  static String failsToStart(Server server) {
    server.start();
    patiently(server + " to exit; see " + server.logFile())
        .until(() -> server.isServing() || !server.isAlive());
    assertThat(server.isAlive()).as("%s serves; see %s", server, server.logFile()).isFalse();
    return fails(server.awaitExit());
  }

  /** Waits until {@code curia status} exits with this code, and gives its output. */
  static String awaitStatus(ProcessCluster cluster, Server server, int code) {
    return patiently("status " + code + " at " + server + "; see " + cluster.directory())
        .until(
            () -> cluster.curia("status", "--server", server.address()),
            result -> result.status() == code)
        .output();
  }

  static void awaitHealthy(ProcessCluster cluster) {
    for (Server server : cluster.servers()) {
      assertThat(awaitStatus(cluster, server, 0)).contains("Healthy");
    }
  }

  /** A replica serves only while it votes. */
  static void awaitAllVoting(ProcessCluster cluster) {
    List<Server> all = cluster.servers();
    patiently("all to vote in one epoch; see " + cluster.directory())
        .failFast(() -> all.forEach(Server::checkNotCrashed))
        .until(() ->
            all.stream().allMatch(Server::isServing)
                && all.stream().map(server -> server.info("epoch")).distinct().count() == 1);
  }

  /** Kills the other replica of a pair, and brings it back once the survivor has written. */
  static void assertTakesOver(ProcessCluster pair, Server survivor) {
    awaitAllVoting(pair);
    Server victim = pair.othersThan(survivor).get(0).kill();
    Writes.at(survivor).assertAllAt(victim.start());
    awaitAllVoting(pair);
  }

  /** Adds a new replica to a running cluster, and waits until it votes. */
  static void grow(ProcessCluster cluster) {
    Server newcomer = cluster.addServer();
    succeeds(
        cluster.curia("member", "add", newcomer.entry(), "--server", cluster.server(0).address()));
    newcomer.start();
    awaitAllVoting(cluster);
  }

  static void set(Server server, String key, String value) {
    server.eventually(jedis -> jedis.set(key, value));
  }

  static String get(Server server, String key) {
    return server.eventually(jedis -> jedis.get(key));
  }

  static void assertRefusesToRead(Server server, String key) {
    assertThatThrownBy(() -> server.call(jedis -> jedis.get(key)))
        .hasMessageStartingWith("CLUSTERDOWN");
  }
}
