package dev.curia.verification.cluster;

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
