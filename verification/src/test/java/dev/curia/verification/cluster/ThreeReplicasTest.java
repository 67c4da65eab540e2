package dev.curia.verification.cluster;

import static dev.curia.verification.cluster.Curia.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

class ThreeReplicasTest extends ClusterFixture {
  @Test
  void noAcknowledgedWriteIsLostWhenOneAndThenAllAreKilled() throws IOException {
    ProcessCluster cluster = cluster(3).start();
    Workload workload = load(cluster);

    cluster.server(0).kill();
    workload.awaitProgress(300);
    cluster.start();
    workload.awaitProgress(300);

    cluster.servers().parallelStream().forEach(Server::kill);
    cluster.start();
    workload.awaitProgress(300);
    workload.verify();
  }

  @Test
  void twoWriteOnTheFastPathAndOneRefusesEverything() throws IOException {
    ProcessCluster cluster = cluster(3).start();
    Server a = cluster.server(0);
    cluster.server(2).kill();
    set(a, "n", "0");

    long fastBefore = a.info("commands_fast");
    try (Jedis jedis = a.connect()) {
      IntStream.range(0, 200).forEach(i -> jedis.incr("n"));
    }
    // A busy machine can stall a replica for long enough that a command is recovered.
    assertThat(a.info("commands_fast") - fastBefore).isGreaterThanOrEqualTo(190);

    cluster.server(1).kill();
    patiently("the loss of the quorum").until(() -> !a.isServing());
    // The client's timeout is the promise: an answer within 5 s.
    try (var jedis = new Jedis("127.0.0.1", a.port(), 5_000)) {
      assertThatThrownBy(() -> jedis.get("n")).hasMessageStartingWith("CLUSTERDOWN");
      assertThatThrownBy(() -> jedis.incr("n")).hasMessageStartingWith("CLUSTERDOWN");
    }

    cluster.server(2).start();
    assertThat(get(cluster.server(2), "n")).as("the refused write never runs").isEqualTo("200");
  }
}
