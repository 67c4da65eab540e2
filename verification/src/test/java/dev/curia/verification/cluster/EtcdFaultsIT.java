package dev.curia.verification.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.verification.etcd.Promises;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What etcd promises, on real processes that are killed, frozen, cut off and wiped. */
@Tag("patient")
class EtcdFaultsIT extends ClusterFixture {
  @Test
  void keysAreLinearizableAndWatchesMissNothing() throws IOException {
    ProcessCluster cluster = cluster(3).etcd().proxied();
    cluster.server(1).flags("--io-threads=2");
    cluster.start();
    Nemesis nemesis =
        new Nemesis(
            cluster,
            List.of(Nemesis.Fault.values()),
            cluster.servers(),
            Long.getLong("curia.seed", 1));
    Promises promises = new Promises(1);
    try (var workload = new EtcdWorkload(cluster, promises)) {
      for (int round = 0; round < 5 * Integer.getInteger("curia.scale", 1); round++) {
        workload.addWatcher();
        workload.addWatcher();
        nemesis.strike(3);
        workload.awaitProgress(150);
      }
      workload.verify();
    }
    assertThat(promises.inDoubt()).as("cut short by faults").isPositive();
    assertThat(succeeds(cluster.curia("verify", "--server", cluster.server(0).address())))
        .contains("All replicas agree");
  }
}
