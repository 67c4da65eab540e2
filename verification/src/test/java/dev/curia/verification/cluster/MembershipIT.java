package dev.curia.verification.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("patient")
class MembershipIT extends ClusterFixture {
  @Test
  void growsFromThreeToFiveAndShrinksBackUnderLoad() throws IOException {
    ProcessCluster cluster = cluster(3).start();
    Workload workload = load(cluster);
    List<Server> leaving = List.of(cluster.server(0), cluster.server(1));
    Server staying = cluster.server(2);

    for (int size = 4; size <= 5; size++) {
      Server newcomer = cluster.addServer();
      succeeds(member(cluster, staying, "add", newcomer.entry()));
      newcomer.start().awaitServing();
      for (Server old : cluster.othersThan(newcomer)) {
        old.stop().start().awaitServing();
      }
      assertThat(newcomer.info("members")).isEqualTo(size);
      workload.awaitProgress(100);
    }

    for (Server server : leaving) {
      succeeds(member(cluster, staying, "remove", server.name()));
      cluster.unlist(server);
      assertThat(server.awaitExit().output()).containsIgnoringCase("removed");
      workload.awaitProgress(100);
    }
    assertThat(succeeds(member(cluster, staying, "list")))
        .contains(cluster.servers().stream().map(MembershipIT::peerAddress).toList())
        .doesNotContain(peerAddress(leaving.get(0)), peerAddress(leaving.get(1)));

    // The two newcomers are now a majority, and must hold all that the founders acknowledged.
    staying.kill();
    workload.awaitProgress(100);
    assertThat(fails(member(cluster, cluster.server(1), "remove", "e"))).contains("majority");
    workload.verify();
  }

  @Test
  void eachReplicaInTurnIsWipedAndHealsItselfUnderLoad() throws IOException {
    ProcessCluster cluster = cluster(3).start();
    Workload workload = load(cluster);
    for (Server server : cluster.servers()) {
      server.wipe().start().awaitServing();
      workload.awaitProgress(100);
    }
    workload.verify();
  }

  @Test
  void aWipedReplicaNeitherVotesNorServesUntilItIsRebuilt() throws IOException {
    ProcessCluster cluster = cluster(3).start();
    Server keeper = cluster.server(0);
    Server wiped = cluster.server(1);
    Server behind = cluster.server(2).kill();
    set(keeper, "k", "known to two");
    keeper.kill();

    // These two would be a majority that knows nothing of the write.
    wiped.wipe().start();
    behind.start().awaitListening();
    assertRefusesToRead(wiped.awaitListening(), "k");
    assertRefusesToRead(behind, "k");

    keeper.start();
    assertThat(get(wiped, "k")).isEqualTo("known to two");
  }

  @Test
  void aMemberMovesToAnotherAddress() throws IOException {
    ProcessCluster cluster = cluster(3).start();
    Server mover = cluster.server(2);
    set(mover, "k", "v");
    mover.stop().move().start();
    cluster.server(1).stop().start().awaitServing();
    cluster.server(0).kill();
    assertThat(get(mover, "k")).isEqualTo("v");
  }

  @Test
  void aWipedFounderWithItsOldCommandLineJoinsTheTwoThatItAdded() throws IOException {
    ProcessCluster cluster = cluster(1).start();
    Server founder = cluster.server(0);
    List<String> alone = founder.commandLine();
    grow(cluster);
    // A further change needs every member to have the current list.
    founder.stop().start();
    awaitHealthy(cluster);
    grow(cluster);
    set(founder, "lock", "holder");

    founder.wipe().start(alone);
    assertIsOneCluster(cluster);
  }

  @ParameterizedTest(name = "the peer is down at first: {0}")
  @ValueSource(booleans = {false, true})
  void aWipedFounderWithItsOldCommandLineJoinsItsPair(boolean peerIsDown) throws IOException {
    String disk = "" + directory.resolve("witness");
    ProcessCluster cluster = cluster(1).flags("--witness", disk);
    succeeds(cluster.curia("lock", "init", disk));
    Server founder = cluster.start().server(0);
    List<String> alone = founder.commandLine();
    grow(cluster);
    Server peer = cluster.server(1);
    set(founder, "lock", "holder");

    // The founder goes first, or it could take over and hold the only copy when it is wiped.
    founder.wipe();
    if (peerIsDown) {
      peer.kill();
    }
    founder.start(alone);
    if (peerIsDown) {
      assertRefusesToRead(founder.awaitListening(), "lock");
      peer.start();
    }
    assertIsOneCluster(cluster);
  }

  private static void assertIsOneCluster(ProcessCluster cluster) {
    for (Server server : cluster.servers()) {
      long granted = server.eventually(jedis -> jedis.setnx("lock", "rival"));
      assertThat(granted).as("second holders at %s; see %s", server, server.logFile()).isZero();
      assertThat(server.info("members")).isEqualTo(cluster.servers().size());
    }
    Writes.at(cluster.server(0)).assertAllAt(cluster.server(1));
  }

  private static Curia.Result member(ProcessCluster cluster, Server server, String... words) {
    List<String> arguments = new ArrayList<>(List.of("member"));
    arguments.addAll(List.of(words));
    arguments.addAll(List.of("--server", server.address()));
    return cluster.curia(arguments.toArray(String[]::new));
  }

  private static String peerAddress(Server server) {
    return Ports.address(server.peerPort());
  }
}
