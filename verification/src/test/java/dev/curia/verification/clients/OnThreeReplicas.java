package dev.curia.verification.clients;

import dev.curia.verification.cluster.ProcessCluster;
import dev.curia.verification.cluster.Server;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Gives a class of tests one cluster of real processes, and closes its clients at the end. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class OnThreeReplicas {
  static final String HOST = "127.0.0.1";

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  ProcessCluster cluster;

  @BeforeAll
  void startCluster(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path directory) throws Exception {
    cluster = closedAtEnd(new ProcessCluster(directory, 3));
    startReplicas();
  }

  void startReplicas() throws Exception {
    cluster.start();
  }

  @AfterAll
  void closeEverything() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  /** Makes one client for each replica. */
  <T> List<T> atEachReplica(Function<Server, T> client) {
    return cluster.servers().stream().map(client).toList();
  }

  <T extends AutoCloseable> T closedAtEnd(T resource) {
    opened.push(resource);
    return resource;
  }
}
