package dev.curia.replication;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curia.replication.Counters.Add;
import dev.curia.replication.config.Address;
import dev.curia.replication.machine.CommandFailedException;
import dev.curia.replication.machine.UnavailableException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class ReplicaTest {
  @TempDir Path root;
  LocalCluster cluster;

  @BeforeEach
  void describe() {
    cluster = new LocalCluster(root, "a", "b", "c");
  }

  @AfterEach
  void stop() {
    cluster.close();
  }

  @Test
  void everyReplicaTakesWritesAndTheyOutliveARestart() throws IOException {
    cluster.startAll();
    List<CompletableFuture<Long>> sums = new ArrayList<>();
    for (int i = 0; i < 3000; i++) {
      sums.add(cluster.at(List.of("a", "b", "c").get(i % 3)).submit(new Add("hits", 1)));
    }
    assertThat(sums.stream().map(CompletableFuture::join).sorted())
        .isEqualTo(LongStream.rangeClosed(1, 3000).boxed().toList());

    cluster.close();
    cluster.startAll();
    assertThat(cluster.get("b", "hits")).isEqualTo(3000);
  }

  @Test
  void oneReplicaIsACluster() throws IOException {
    cluster.members.keySet().retainAll(Set.of("a"));
    cluster.startAll();
    assertThat(cluster.add("a", "hits", 2)).isEqualTo(2);
    assertThat(cluster.get("a", "hits")).isEqualTo(2);
  }

  @Test
  void aBulkRunsInOrder() throws IOException {
    cluster.startAll();
    List<Add> adds = List.of(new Add("x", 1), new Add("y", 5), new Add("x", 2));
    assertThat(cluster.at("a").submitAll(adds).join()).containsExactly(1L, 5L, 3L);
    assertThat(cluster.at("a").submitAll(List.of(new Add(Counters.THROWS, 1), new Add("y", 1))))
        .failsWithin(Duration.ofMinutes(1));
    assertThat(cluster.get("c", "y")).isEqualTo(6);
  }

  @Test
  void aFailedCommandChangesNothing() throws IOException {
    cluster.startAll();
    for (String name : List.of(Counters.THROWS, Counters.STRAYS)) {
      assertThatThrownBy(() -> cluster.add("a", name, 1))
          .hasCauseInstanceOf(CommandFailedException.class);
      assertThat(cluster.get("b", name)).isZero();
    }
  }

  @Test
  void aSessionRunsARepeatedCommandOnce() throws IOException {
    cluster.startAll();
    assertThat(cluster.at("a").submit("s", 1, new Add("hits", 7)).join()).isEqualTo(7);
    cluster.close();
    cluster.startAll();
    assertThat(cluster.at("b").submit("s", 1, new Add("hits", 7)).join()).isEqualTo(7);
    assertThat(cluster.at("c").submit("s", 2, new Add("hits", 1)).join()).isEqualTo(8);
    assertThatThrownBy(cluster.at("c").submit("s", 1, new Add("hits", 7))::join)
        .hasMessageContaining("has gone on to command 2");
    cluster.at("a").endSession("s").join();
    assertThat(cluster.at("a").submit("s", 1, new Add("hits", 1)).join()).isEqualTo(9);
  }

  @Test
  void aCallbackThatBlocksOrThrowsHarmsNoOtherRequest() throws IOException {
    Replica<Add, Long, Long> a = cluster.start("a");
    CompletableFuture<Boolean> release = new CompletableFuture<>();
    // There is no quorum yet, so both callbacks are in place before their futures complete.
    var blocked = a.submit(new Add("hits", 1)).thenApply(sum -> release.join());
    var thrown = a.submit(new Add("hits", 1)).thenApply(sum -> Long.parseLong("no number"));
    cluster.start("b");
    cluster.start("c");

    assertThatThrownBy(thrown::join).hasCauseInstanceOf(NumberFormatException.class);
    assertThat(cluster.add("a", "hits", 1)).isEqualTo(3);
    assertThat(blocked).isNotDone();
    release.complete(true);
  }

  @Test
  void twoOfThreeKeepTheFastPathAndTheThirdCatchesUp() throws IOException {
    cluster.startAll().stop("c");
    for (int i = 0; i < 100; i++) {
      cluster.add("a", "hits", 1);
    }
    assertThat(cluster.at("a").status().decisions().fast()).isGreaterThan(90);
    cluster.start("c");
    assertThat(cluster.get("c", "hits")).isEqualTo(100);
  }

  @Test
  void withoutAQuorumRequestsAreRefusedAndNeverRun() throws IOException {
    cluster.options = builder -> builder.quorumWait(Duration.ofMillis(100));
    cluster.startAll();
    cluster.stop("b");
    cluster.stop("c");
    LocalCluster.until(() -> !cluster.at("a").status().serving());
    assertThatThrownBy(() -> cluster.add("a", "hits", 1))
        .hasCauseInstanceOf(UnavailableException.class)
        .hasMessageContaining("no quorum: b and c");
    assertThatThrownBy(() -> cluster.get("a", "hits"))
        .hasCauseInstanceOf(UnavailableException.class);

    cluster.start("b");
    cluster.awaitVoters("a", "a", "b");
    assertThat(cluster.get("a", "hits")).isZero();
  }

  @Test
  void theLargestCommandRunsAndALargerOneIsRefused() throws IOException {
    cluster.startAll();
    assertThat(cluster.at("a").submit(new Add("big", 1, new byte[63 << 20])).join()).isEqualTo(1);
    assertThat(cluster.get("c", "big")).isEqualTo(1);
    assertThatThrownBy(() -> cluster.at("a").submit(new Add("big", 1, new byte[64 << 20])).join())
        .hasMessageContaining("limit of 64 MiB");
  }

  @Test
  void aClosedReplicaRefusesRequests() throws IOException {
    Replica<Add, Long, Long> a = cluster.startAll().at("a");
    CompletableFuture<Long> inFlight = a.submit(new Add("hits", 1));
    cluster.stop("a");
    assertThat(inFlight.join()).isEqualTo(1);
    assertThat(a.stopped().join()).isNull();
    assertThatThrownBy(a.submit(new Add("hits", 1))::join)
        .hasCauseInstanceOf(UnavailableException.class);
  }

  @Test
  void mistakesAtOpeningAreNamed() throws IOException {
    cluster.start("a");
    Map<String, String> elsewhere = Map.of("z", LocalCluster.freeAddress());
    assertThatThrownBy(
            () -> Counters.builder().cluster("z", elsewhere).open(cluster.directory("a")))
        .hasMessageContaining("is in use by a running replica");
    assertThatThrownBy(
            () -> Counters.builder().cluster("a", cluster.members).open(root.resolve("x")))
        .hasMessageContaining("cannot listen for peers on " + cluster.members.get("a"));
    cluster.stop("a");
    assertThatThrownBy(
            () -> Counters.builder().cluster("z", elsewhere).open(cluster.directory("a")))
        .hasMessageContaining("belongs to the replica 'a'");
    assertThatThrownBy(() -> Counters.builder().cluster("z", "z=0.0.0.0:7000").open(root))
        .hasMessageContaining("beyond loopback");
    assertThatThrownBy(() -> Counters.builder().cluster("z", "a=localhost:1, b = [::1]:2\r\n"))
        .hasMessageContaining("[a, b] do not include");
    assertThatThrownBy(() -> Counters.builder().cluster("z", "z=localhost"))
        .hasMessageContaining("is not HOST:PORT");
  }

  @Test
  void rubbishOnThePeerPortCostsOnlyItsConnection() throws IOException {
    cluster.startAll();
    int port = Address.parse(cluster.members.get("a")).port();
    try (Socket stranger = new Socket(InetAddress.getLoopbackAddress(), port)) {
      stranger.getOutputStream().write("GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8));
      assertThat(stranger.getInputStream().read()).isEqualTo(-1);
    }
    assertThat(cluster.add("a", "hits", 1)).isEqualTo(1);
  }
}
