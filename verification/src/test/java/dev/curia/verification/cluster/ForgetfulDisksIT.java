package dev.curia.verification.cluster;

import static dev.curia.verification.cluster.Curia.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertAll;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.ThrowingConsumer;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.exceptions.JedisException;

/** Replicas whose disks have lost what they had synced. */
@Tag("patient")
class ForgetfulDisksIT extends ClusterFixture {
  private static final String SETS_ASIDE = "setting its files aside";

  enum Ending {
    CLEAN_STOP,
    KILL;

    Server end(Server server) {
      return this == KILL ? server.kill() : server.stop();
    }
  }

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  static Path sharedDirectory;

  /** A test that passes leaves its cluster to the next, which saves most of the time. */
  private static ProcessCluster healthy;

  @AfterAll
  static void closeSharedCluster() {
    if (healthy != null) {
      healthy.close();
      healthy = null;
    }
  }

  static Stream<Arguments> everyDamage() {
    return Stream.of(Ending.values())
        .flatMap(ending -> Stream.of(Damage.values()).map(damage -> Arguments.of(damage, ending)));
  }

  @ParameterizedTest(name = "{0} after a {1}")
  @MethodSource("everyDamage")
  void aDamagedReplicaIsRebuiltByTheOthers(Damage damage, Ending ending) throws Throwable {
    onThreeReplicas(cluster -> {
      Server victim = cluster.server(0);
      Writes writes = Writes.at(victim);
      awaitPeersHaveHeardOf(cluster, victim);
      Path file = damage.inflictOn(ending.end(victim));

      writes.assertAllAt(victim.start());
      assertWasSetAside(victim);
      if (damage != Damage.LAST_FILE_DELETED) {
        assertThat(victim.data().resolve("set-aside").resolve(file.getFileName())).exists();
      }
    });
  }

  @ParameterizedTest(name = "peers restarted: {0}")
  @ValueSource(booleans = {false, true})
  void anOlderCopyIsRebuiltByTheOthers(boolean peersRestarted) throws Throwable {
    onThreeReplicas(cluster -> {
      Server victim = cluster.server(0);
      DataFiles older = DataFiles.of(victim.stop());
      Writes writes = Writes.at(victim.start());
      awaitPeersHaveHeardOf(cluster, victim);
      older.putBack(victim);
      if (peersRestarted) {
        cluster.othersThan(victim).forEach(Server::kill);
        cluster.othersThan(victim).forEach(Server::start);
      }

      victim.start().awaitLog(SETS_ASIDE);
      writes.assertAllAt(victim);
      assertWasSetAside(victim);
      Writes.at(victim).assertAllAt(cluster.server(1));
    });
  }

  @Test
  void anOlderCopyAndALaggingPeerLoseNothing() throws Throwable {
    onThreeReplicas(cluster -> {
      Server victim = cluster.server(0);
      Server lagging = cluster.server(2).kill();
      DataFiles older = DataFiles.of(victim.stop());
      Writes writes = Writes.at(victim.start());
      awaitPeersHaveHeardOf(cluster, victim);
      older.putBack(victim);

      victim.start().awaitLog(SETS_ASIDE);
      writes.assertAllAt(lagging.start());
      cluster.servers().forEach(writes::assertAllAt);
      assertWasSetAside(victim);
    });
  }

  @Test
  void aDamagedReplicaAndALaggingOneAreNoQuorum() throws Throwable {
    onThreeReplicas(cluster -> {
      Server victim = cluster.server(0);
      Server keeper = cluster.server(1);
      Server lagging = cluster.server(2).kill();
      Writes writes = Writes.at(victim);
      Damage.CUT_END.inflictOn(victim.stop());
      keeper.stop();

      victim.start();
      lagging.start().awaitListening();
      assertRefusesToRead(victim.awaitListening(), writes.keys().get(0));
      assertRefusesToRead(lagging, writes.keys().get(0));

      keeper.start();
      cluster.servers().forEach(writes::assertAllAt);
      assertWasSetAside(victim);
    });
  }

  @ParameterizedTest
  @EnumSource
  void aClusterOfOneNamesItsDamageAndKeepsItsFiles(Ending ending) throws IOException {
    ProcessCluster cluster = cluster(1).start();
    Server server = cluster.server(0);
    Writes.at(server);
    DataFiles whole = DataFiles.of(ending.end(server));

    assertAll(
        Stream.of(Damage.values())
            .map(damage ->
                () -> {
                  whole.putBack(server);
                  assertRefusesToStart(server, damage);
                }));
  }

  @ParameterizedTest(name = "{0} after a {1}")
  @CsvSource({"GARBLED_END, CLEAN_STOP", "ROT_FURTHER_IN, KILL"})
  void aBackupOfADamagedDirectoryHasWhatIsReadable(Damage damage, Ending ending)
      throws IOException {
    ProcessCluster cluster = cluster(1).start();
    Server server = cluster.server(0);
    Writes early = Writes.at(server);
    Writes.at(server);
    Writes.at(server);
    damage.inflictOn(ending.end(server));
    assertThat(failsToStart(server)).contains("is damaged at offset");

    Path backup = directory.resolve("readable.backup");
    succeeds(cluster.curia("backup", "--data", "" + server.data(), "" + backup));
    succeeds(cluster.curia("restore", "--data", "" + server.wipe().data(), "" + backup));
    early.assertAllAt(server.start());
  }

  @Test
  void aRestartAfterAFailedSyncDoesNotTrustThePageCache() throws IOException {
    ProcessCluster cluster = cluster(1);
    Server server = cluster.server(0);
    var disk = new FaultyDisk(server);
    Writes before = Writes.at(cluster.start().server(0));

    LostWrites lost = disk.failNextSync();
    assertThatThrownBy(() -> server.call(jedis -> jedis.set("doubtful", "v".repeat(10_000))))
        .isInstanceOf(JedisException.class);
    assertThat(fails(server.awaitExit())).contains("" + server.data(), "Input/output error");
    assertThat(lost.bytes()).isPositive();

    String seen = get(server.start(), "doubtful");
    Writes after = Writes.at(server);
    // A clean stop could make the log needless, and the hole in it too.
    server.kill();
    lost.remount();

    before.assertAllAt(server.start());
    after.assertAllAt(server);
    assertThat(get(server, "doubtful")).isEqualTo(seen);
  }

  private static void onThreeReplicas(ThrowingConsumer<ProcessCluster> test) throws Throwable {
    if (healthy == null) {
      healthy = new ProcessCluster(Files.createTempDirectory(sharedDirectory, "cluster-"), 3);
    }
    try {
      test.accept(healthy.start());
    } catch (Throwable failure) {
      closeSharedCluster();
      throw failure;
    }
  }

  /** Until then the loss of its last writes could pass for a crash in the middle of them. */
  private static void awaitPeersHaveHeardOf(ProcessCluster cluster, Server server) {
    long keys = keysOf(server, server);
    for (Server peer : cluster.othersThan(server)) {
      patiently(peer + " to hear of " + server)
          .until(() -> !peer.isAlive() || keysOf(server, peer) == keys);
    }
  }

  private static long keysOf(Server server, Server viewer) {
    return viewer.status().members().stream()
        .filter(member -> member.name().equals(server.name()))
        .mapToLong(member -> member.figures().keys())
        .sum();
  }

  private static void assertWasSetAside(Server server) {
    assertThat(server.process().output()).as("" + server.logFile()).contains(SETS_ASIDE);
    assertThat(server.data().resolve("set-aside")).isNotEmptyDirectory();
  }

  private static void assertRefusesToStart(Server server, Damage damage) throws IOException {
    Path file = damage.inflictOn(server);
    DataFiles damaged = DataFiles.of(server);
    assertAll(
        damage.name(),
        () -> assertThat(failsToStart(server)).contains("is damaged at offset", "" + file),
        () ->
            assertThat(DataFiles.of(server).withoutTrail())
                .as("its files")
                .isEqualTo(damaged.withoutTrail()));
  }
}
