package dev.curia.verification.cluster;

import static dev.curia.verification.cluster.Curia.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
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
      awaitBothVoting(cluster);
      victim.kill();
      set(survivor, "k", "without " + victim);
      workload.awaitProgress(100);
      assertThat(get(victim.start(), "k")).isEqualTo("without " + victim);

      awaitBothVoting(cluster);
      victim.freeze();
      set(survivor, "k", "while " + victim + " was frozen");
      workload.awaitProgress(100);
      victim.thaw();
      assertThat(get(victim, "k")).isEqualTo("while " + victim + " was frozen");
    }

    awaitBothVoting(cluster);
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

    awaitBothVoting(cluster);
    workload.verify();
  }

  @Test
  void twoReplicasWithNoWitnessAreWarned() throws IOException {
    Server server = cluster(2).start().server(0);
    patiently("a warning").until(() -> server.process().output().contains("witness"));
    assertThat(server.process().output()).containsPattern("(?i)warn.*witness");
  }

  /** A replica serves only while it votes. */
  private static void awaitBothVoting(ProcessCluster cluster) {
    patiently("both to vote in one epoch; see " + cluster.directory())
        .until(
            () ->
                cluster.servers().stream().allMatch(Server::isServing)
                    && cluster.server(0).info("epoch") == cluster.server(1).info("epoch"));
  }
}
