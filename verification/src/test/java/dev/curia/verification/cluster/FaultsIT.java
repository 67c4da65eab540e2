package dev.curia.verification.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.verification.cluster.Nemesis.Fault;
import dev.curia.verification.history.Outcome;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("patient")
class FaultsIT extends ClusterFixture {
  private static final List<Fault> FAULTS =
      List.of(Fault.KILL, Fault.FREEZE, Fault.ISOLATE, Fault.CUT, Fault.DELAY, Fault.RESET);

  @ParameterizedTest
  @ValueSource(ints = {3, 5})
  void transactionsStayStrictlySerializableUnderOverlappingFaults(int size) throws IOException {
    ProcessCluster cluster = cluster(size).proxied();
    cluster.server(1).flags("--io-threads=2");
    cluster.start();
    Workload workload = load(cluster);
    var nemesis = new Nemesis(cluster, FAULTS, cluster.servers(), Long.getLong("curia.seed", size));

    for (int round = 0; round < 6 * Integer.getInteger("curia.scale", 1); round++) {
      nemesis.strike(3);
      workload.awaitProgress(150);
    }

    workload.verify();
    assertThat(workload.history().count(Outcome.UNKNOWN)).as("cut short by faults").isPositive();
  }
}
