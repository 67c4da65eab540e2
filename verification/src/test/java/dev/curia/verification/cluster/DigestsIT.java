package dev.curia.verification.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("patient")
class DigestsIT extends ClusterFixture {
  @Test
  void theReplicasOfABusyClusterAgree() throws IOException {
    ProcessCluster cluster = cluster(3).start();
    Samples.write(cluster.server(0), "of every type");
    Workload workload = load(cluster);
    for (Server server : cluster.servers()) {
      assertThat(succeeds(cluster.curia("verify", "--server", server.address())))
          .containsPattern("\\bagree");
    }
    workload.verify();
  }
}
