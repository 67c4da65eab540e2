package dev.curia.verification.cluster;

import static dev.curia.verification.cluster.Curia.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class WitnessIT extends ClusterFixture {
  @Test
  void eitherReplicaGoesOnAloneButNeverBoth() throws IOException {
    ProcessCluster cluster = cluster(2).proxied();
    String disks = "%1$s/1,%1$s/2,%1$s/3".formatted(directory);
    succeeds(cluster.curia("lock", "init", disks));
    cluster.flags("--witness", disks).start();
    Workload workload = load(cluster);

    for (Server victim : cluster.servers()) {
      Server survivor = cluster.othersThan(victim).get(0);
      awaitAllVoting(cluster);
      victim.kill();
      set(survivor, "k", "without " + victim);
      workload.awaitProgress(100);
      assertThat(get(victim.start(), "k")).isEqualTo("without " + victim);

      awaitAllVoting(cluster);
      victim.freeze();
      set(survivor, "k", "while " + victim + " was frozen");
      workload.awaitProgress(100);
      victim.thaw();
      assertThat(get(victim, "k")).isEqualTo("while " + victim + " was frozen");
    }

    awaitAllVoting(cluster);
    long epoch = cluster.server(0).info("epoch");
    cluster.cut(cluster.server(0), cluster.server(1));
    Server winner =
        patiently("a takeover")
            .until(
                () -> cluster.servers().stream().filter(one -> one.info("epoch") > epoch).toList(),
                winners -> !winners.isEmpty())
            .get(0);
    set(winner, "k", "during the cut");
    assertRefusesToRead(cluster.othersThan(winner).get(0), "k");
    workload.awaitProgress(100);
    cluster.heal();

    awaitAllVoting(cluster);
    workload.verify();
  }

  @Test
  void twoReplicasWithNoWitnessAreWarned() throws IOException {
    Server server = cluster(2).start().server(0);
    patiently("a warning").until(() -> server.process().output().contains("witness"));
    assertThat(server.process().output()).containsPattern("(?i)warn.*witness");
  }

  @Test
  void anEmptiedWitnessIsNoticedAndMadeAgainWithNoRestart() throws IOException {
    Path disk = directory.resolve("witness");
    ProcessCluster cluster = pairWithWitness(disk).start();
    awaitHealthy(cluster);

    Files.write(disk, new byte[0]);
    assertServesDegraded(cluster);

    succeeds(cluster.curia("lock", "init", "" + disk));
    assertHasAWorkingWitness(cluster);
  }

  @Test
  void aLostWitnessIsReplacedByRestartsWithAnother() throws IOException {
    Path lost = directory.resolve("lost");
    ProcessCluster cluster = pairWithWitness(lost).start();
    Writes writes = Writes.at(cluster.server(0));
    // A deleted file would live on in the replicas that have it open.
    Files.write(lost, new byte[0]);

    String other = "" + directory.resolve("other");
    succeeds(cluster.curia("lock", "init", other));
    cluster.flags("--witness", other);
    for (Server server : cluster.servers()) {
      server.stop().start();
      awaitAllVoting(cluster);
    }
    assertHasAWorkingWitness(cluster);
    cluster.servers().forEach(writes::assertAllAt);
  }

  @Test
  void aWitnessThatCannotBeWrittenDoesNotStopAPairThatRestarts() throws IOException {
    Path witness = directory.resolve("witness");
    ProcessCluster cluster = pairWithWitness(witness);
    List<FaultyDisk> disks =
        List.of(new FaultyDisk(cluster.server(0)), new FaultyDisk(cluster.server(1)));
    Writes writes = Writes.at(cluster.start().server(0));

    for (FaultyDisk disk : disks) {
      disk.makeReadOnly(witness);
    }
    cluster.server(1).stop().start();
    assertServesDegraded(cluster);
    cluster.servers().forEach(writes::assertAllAt);

    for (FaultyDisk disk : disks) {
      disk.mend();
    }
    awaitHealthy(cluster);
  }

  private ProcessCluster pairWithWitness(Path disk) throws IOException {
    ProcessCluster cluster = cluster(2).flags("--witness", "" + disk);
    succeeds(cluster.curia("lock", "init", "" + disk));
    return cluster;
  }

  private static void assertServesDegraded(ProcessCluster cluster) {
    awaitAllVoting(cluster);
    for (Server server : cluster.servers()) {
      // A restart too makes it Degraded for a moment, with another cause.
      patiently("the witness's fault in the status of " + server + "; see " + cluster.directory())
          .untilAsserted(() -> {
            Curia.Result status = cluster.curia("status", "--server", server.address());
            assertThat(status.output()).contains("Degraded", "witness", "no more failures");
            assertThat(status.status()).isOne();
          });
      Writes.at(server).assertAllAt(cluster.othersThan(server).get(0));
    }
  }

  private static void assertHasAWorkingWitness(ProcessCluster cluster) {
    awaitHealthy(cluster);
    assertTakesOver(cluster, cluster.server(0));
    grow(cluster);
  }
}
