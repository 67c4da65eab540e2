package dev.curia.verification.cluster;

import static dev.curia.verification.cluster.Curia.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** From release 0.1.0 to this one. {@link Release} says where the former is found. */
@Tag("patient")
class UpgradeIT extends ClusterFixture {
  private static final Pattern TOKEN = Pattern.compile("token=(\\d+)");

  @ParameterizedTest(name = "replicas: {0}")
  @ValueSource(ints = {1, 3})
  void directoriesLeftByAKillOpenWhole(int size) throws IOException {
    ProcessCluster cluster = cluster(size).release(Release.FIRST).start();
    Workload workload = load(cluster);
    Server first = cluster.server(0);
    Samples.write(first, "in the checkpoint");
    // A backup makes the replica write a checkpoint. Any others are left with their logs alone.
    backUp(cluster, first);
    Samples.write(first, "in the log");
    Map<String, Object> told = Samples.read(first);
    workload.awaitProgress(100);
    cluster.servers().forEach(Server::kill);

    cluster.release(Release.CURRENT).start();
    cluster.servers().forEach(server -> assertThat(Samples.read(server)).isEqualTo(told));
    workload.awaitProgress(100);
    workload.verify();

    awaitSecondVersion(cluster);
    first.kill().start();
    assertThat(Samples.read(first)).isEqualTo(told);
  }

  @Test
  void aBackupRestoresWhole() throws IOException {
    ProcessCluster cluster = cluster(1).release(Release.FIRST).start();
    Server server = cluster.server(0);
    Samples.write(server, "backed up");
    Map<String, Object> told = Samples.read(server);
    Path backup = backUp(cluster, server);

    succeeds(cluster.curia("restore", "--data", "" + server.wipe().data(), "" + backup));
    assertThat(Samples.read(server.release(Release.CURRENT).start())).isEqualTo(told);
    awaitSecondVersion(cluster);
  }

  @Test
  void aLockStoreGoesOnGrantingAndServesAsAWitness() throws IOException {
    ProcessCluster cluster = cluster(2);
    String disk = "" + directory.resolve("store");
    succeeds(cluster.curia(Release.FIRST, "lock", "init", disk));
    List<Long> tokens =
        Stream.of(Release.FIRST, Release.CURRENT, Release.CURRENT)
            .map(release -> token(cluster, release, disk))
            .toList();
    assertThat(tokens).isSorted().doesNotHaveDuplicates();

    cluster.flags("--witness", disk).start();
    assertTakesOver(cluster, cluster.server(0));
  }

  @Test
  void threeReplicasAreUpgradedInTurnUnderLoad() throws IOException {
    ProcessCluster cluster = cluster(3).release(Release.FIRST).start();
    Workload workload = load(cluster);
    upgradeInTurn(cluster, workload);
    workload.verify();

    Server server = cluster.server(2);
    set(server, "k", "v");
    assertThat(failsToStart(server.kill().release(Release.FIRST)))
        .contains("needs a later release");
    assertThat(get(server.release(Release.CURRENT).start(), "k")).isEqualTo("v");

    server.wipe().release(Release.FIRST).start().awaitLog("shares no wire version");
    assertRefusesToRead(server.awaitListening(), "k");
    assertThat(cluster.server(0).info("members_reachable")).isEqualTo(2);
    assertThat(get(server.kill().release(Release.CURRENT).start(), "k")).isEqualTo("v");
  }

  @Test
  void aPairWithAWitnessIsUpgradedInTurnUnderLoad() throws IOException {
    ProcessCluster cluster = cluster(2).release(Release.FIRST);
    String disk = "" + directory.resolve("witness");
    succeeds(cluster.curia(Release.FIRST, "lock", "init", disk));
    Workload workload = load(cluster.flags("--witness", disk).start());
    upgradeInTurn(cluster, workload);
    assertTakesOver(cluster, cluster.server(0));
    workload.verify();
  }

  /** Before the last one is upgraded, the first goes back and forth again. */
  private static void upgradeInTurn(ProcessCluster cluster, Workload workload) {
    Server first = cluster.server(0);
    Server last = cluster.server(cluster.servers().size() - 1);
    Samples.write(last, "before the upgrade");
    for (Server server : cluster.othersThan(last)) {
      restart(cluster, server, Release.CURRENT, workload);
    }
    Samples.write(first, "during the upgrade");
    Map<String, Object> told = Samples.read(first);
    assertThat(Samples.read(last)).isEqualTo(told);

    restart(cluster, first, Release.FIRST, workload);
    assertThat(Samples.read(first)).isEqualTo(told);
    restart(cluster, first, Release.CURRENT, workload);
    // A member that is away still counts, and may come back as it was.
    restart(cluster, last, Release.FIRST, workload);
    for (Server server : cluster.othersThan(last)) {
      assertThat(server.info("cluster_version")).isOne();
    }

    restart(cluster, last, Release.CURRENT, workload);
    awaitSecondVersion(cluster);
    workload.awaitProgress(100);
    cluster.servers().forEach(server -> assertThat(Samples.read(server)).isEqualTo(told));
  }

  private static void restart(
      ProcessCluster cluster, Server server, Release release, Workload workload) {
    server.stop();
    workload.awaitProgress(50);
    server.release(release).start();
    awaitAllVoting(cluster);
    workload.awaitProgress(50);
  }

  private static void awaitSecondVersion(ProcessCluster cluster) {
    for (Server server : cluster.servers()) {
      patiently("version 2; see " + server.logFile())
          .until(() -> server.info("cluster_version") == 2);
    }
    awaitAllVoting(cluster);
  }

  private Path backUp(ProcessCluster cluster, Server server) {
    Path file = directory.resolve("first.backup");
    succeeds(cluster.curia(Release.FIRST, "backup", "--server", server.address(), "" + file));
    return file;
  }

  private static long token(ProcessCluster cluster, Release release, String disk) {
    String echo = "echo token=$CURIA_LOCK_TOKEN";
    String output =
        succeeds(
            cluster.curia(release, "lock", "run", "--disks", disk, "job", "--", "sh", "-c", echo));
    return Long.parseLong(TOKEN.matcher(output).results().findAny().orElseThrow().group(1));
  }
}
