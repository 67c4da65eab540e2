package dev.curia.verification.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

class SlowLinksIT extends ClusterFixture {
  @Test
  void aLargeValueOnNarrowLinksStarvesNobody() throws IOException {
    ProcessCluster cluster = cluster(3).proxied().bandwidth(50_000_000).start();
    awaitHealthy(cluster);
    // Replicas may miss each other while they start.
    Map<Server, Integer> logStarts = new HashMap<>();
    cluster.servers().forEach(server -> logStarts.put(server, server.process().output().length()));
    List<SteadyWriters> others = writersAt(cluster.servers(), 20, Server::name);

    byte[] value = new byte[30 << 20];
    new Random(0).nextBytes(value);
    byte[] key = "large".getBytes(UTF_8);
    assertAll(
        () -> {
          String reply = cluster.server(0).call(jedis -> jedis.set(key, value));
          assertThat(reply).isEqualTo("OK");
          for (Server server : cluster.servers()) {
            byte[] stored = server.call(jedis -> jedis.get(key));
            assertThat(Arrays.equals(stored, value)).as("%s has the value", server).isTrue();
          }
        },
        () -> others.forEach(SteadyWriters::verify),
        () ->
            logStarts.forEach((server, start) ->
                assertThat(server.process().output().substring(start))
                    .doesNotContain("does not answer")));
  }

  @Test
  void aWipedReplicaGetsItsVoteUnderLoadOnLongLinks() throws IOException {
    ProcessCluster cluster = cluster(3).proxied();
    for (Server server : cluster.servers()) {
      cluster.othersThan(server).forEach(to -> cluster.delay(server, to, Duration.ofMillis(30)));
    }
    Server wiped = cluster.start().server(2);
    // Writes that conflict take longer to decide, so a follower trails by more of them.
    List<SteadyWriters> load = writersAt(cluster.othersThan(wiped), 1_000, site -> "contested");

    // A replica serves only while it votes.
    wiped.wipe().start().awaitServing();

    for (SteadyWriters writers : load) {
      writers.verify();
      System.out.println("a site wrote " + writers.writesPerSecond() + " times a second");
    }
  }

  @Test
  void writesResumeAfterALongCut() throws IOException, InterruptedException {
    ProcessCluster cluster = cluster(3).proxied().start();
    Workload workload = load(cluster);
    cluster.servers().forEach(cluster::isolate);
    // The length of the cut is the subject: back-offs grow while it lasts.
    TimeUnit.SECONDS.sleep(5);

    cluster.heal();
    Instant healed = Instant.now();
    // The workload's undecided commands are in the way of one that is ordered against all keys.
    for (Server server : cluster.servers()) {
      set(server, "k", "after the cut");
      server.eventually(Jedis::dbSize);
    }
    long millis = Duration.between(healed, Instant.now()).toMillis();
    System.out.println("every replica took writes " + millis + " ms after the links healed");
    workload.awaitProgress(100);
    workload.verify();
  }

  /** Writers that have been at it for about a second. */
  private List<SteadyWriters> writersAt(
      List<Server> servers, int writesPerSecond, Function<Server, String> key) {
    List<SteadyWriters> all =
        servers.stream()
            .map(at -> closeLater(new SteadyWriters(at, key.apply(at), writesPerSecond)))
            .toList();
    all.forEach(writers -> writers.awaitProgress(writesPerSecond));
    return all;
  }
}
