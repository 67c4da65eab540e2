package dev.curia.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curia.diskpaxos.DiskStore;
import dev.curia.replication.Counters.Add;
import dev.curia.replication.machine.RemovedException;
import dev.curia.replication.machine.Status;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A cluster outlives its machines. */
@Timeout(120)
class LifecycleTest {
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
  void theLogIsBoundedAndAnAbsentReplicaCopiesTheState() throws IOException {
    cluster.startAll().stop("c");
    byte[] mebibyte = new byte[1 << 20];
    for (int i = 0; i < 400; i++) {
      cluster.at("a").submit(new Add("hits", 1, mebibyte)).join();
    }
    try (Stream<Path> files = Files.list(cluster.directory("b"))) {
      assertThat(files.mapToLong(file -> file.toFile().length()).sum()).isLessThan(300 << 20);
    }
    cluster.start("c");
    assertThat(cluster.get("c", "hits")).isEqualTo(400);
  }

  @Test
  void membersComeAndGo() throws IOException {
    cluster.startAll().add("a", "hits", 1);
    cluster.members.put("d", LocalCluster.freeAddress());
    cluster.at("b").addMember("d", cluster.members.get("d")).join();
    cluster.start("d");
    cluster.awaitVoters("d", "a", "b", "c", "d");
    assertThat(cluster.add("d", "hits", 1)).isEqualTo(2);

    cluster.at("d").removeMember("a").join();
    assertThatThrownBy(cluster.at("a").stopped()::join)
        .hasCauseInstanceOf(RemovedException.class)
        .hasMessageContaining("was removed");
    cluster.stop("b");
    cluster.awaitVoters("d", "c", "d");
    assertThatThrownBy(cluster.at("d").removeMember("c")::join)
        .hasMessageContaining("no live majority, since b cannot vote");
    assertThat(cluster.add("c", "hits", 1)).isEqualTo(3);
  }

  @Test
  void aMemberMoves() throws IOException {
    cluster.startAll().stop("c");
    cluster.members.put("c", LocalCluster.freeAddress());
    Status status = cluster.at("a").addMember("c", cluster.members.get("c")).join();
    assertThat(status.members().get(2).address()).isEqualTo(cluster.members.get("c"));
    cluster.start("c");
    assertThat(cluster.add("c", "hits", 1)).isEqualTo(1);
  }

  @Test
  void eachReplicaInTurnIsWipedAndHeals() throws IOException {
    cluster.startAll();
    long sum = 0;
    for (String name : cluster.members.keySet()) {
      sum = cluster.add(name, "hits", 1);
      cluster.stop(name);
      cluster.wipe(name);
      cluster.start(name);
      assertThat(cluster.get(name, "hits")).isEqualTo(sum);
      cluster.members.keySet().forEach(each -> cluster.awaitVoters(each, "a", "b", "c"));
    }
    assertThat(sum).isEqualTo(3);
  }

  @Test
  void eitherOfTwoGoesOnWithAWitness() throws Exception {
    String disk = root.resolve("witness").toString();
    DiskStore.init(List.of(disk));
    cluster.members.remove("c");
    cluster.options = builder -> builder.witness(disk);
    cluster.startAll().add("a", "hits", 1);

    cluster.stop("a");
    assertThat(cluster.add("b", "hits", 1)).isEqualTo(2);
    cluster.start("a");
    cluster.awaitVoters("a", "a", "b");
    assertThat(cluster.add("a", "hits", 1)).isEqualTo(3);
    cluster.stop("b");
    assertThat(cluster.add("a", "hits", 1)).isEqualTo(4);
  }

  @Test
  void aBackupStartsANewCluster() throws IOException {
    cluster.startAll().add("a", "hits", 5);
    long oldId = cluster.at("a").status().cluster();
    byte[] backup = backUp("c");
    assertThatThrownBy(() -> restore(backup, "a")).hasMessageContaining("in use");
    cluster.close();
    assertThatThrownBy(() -> restore(backup, "a")).hasMessageContaining("already holds data");

    for (String name : cluster.members.keySet()) {
      cluster.wipe(name);
      restore(backup, name);
    }
    assertThat(cluster.startAll().add("b", "hits", 1)).isEqualTo(6);
    assertThat(cluster.at("a").status().cluster()).isNotEqualTo(oldId);
  }

  @Test
  void anyDamageToABackupIsRefused() throws IOException {
    cluster.startAll().add("a", "hits", 5);
    byte[] backup = backUp("a");
    for (int offset = 0; offset < backup.length; offset++) {
      byte[] flipped = backup.clone();
      flipped[offset] ^= 0x10;
      byte[] cut = Arrays.copyOf(backup, offset);
      assertThatThrownBy(() -> restore(flipped, "new")).isInstanceOf(IOException.class);
      assertThatThrownBy(() -> restore(cut, "new")).hasMessageContaining("cut short");
    }
  }

  @Test
  void replicasRestoredFromDifferentBackupsDoNotFormACluster() throws IOException {
    cluster.startAll();
    byte[] first = backUp("a");
    cluster.add("a", "hits", 1);
    byte[] second = backUp("a");
    cluster.close();
    for (String name : cluster.members.keySet()) {
      cluster.wipe(name);
      restore(name.equals("c") ? second : first, name);
      cluster.start(name);
    }
    LocalCluster.until(() -> cluster.at("a").status().trouble().contains("the same backup"));
    assertThat(cluster.at("a").status().cluster()).isZero();
  }

  @Test
  void aStoppedSurvivorGivesABackup() throws IOException {
    cluster.startAll().add("a", "hits", 5);
    cluster.close();
    ByteArrayOutputStream backup = new ByteArrayOutputStream();
    assertThat(Counters.builder().salvage(cluster.directory("a"), backup).keys()).isEqualTo(1);

    cluster = new LocalCluster(root, "solo");
    restore(backup.toByteArray(), "solo");
    assertThat(cluster.startAll().get("solo", "hits")).isEqualTo(5);
  }

  @Test
  void aLoneReplicaNamesItsDamageAndLeavesItsFiles() throws IOException {
    cluster.members.keySet().retainAll(Set.of("a"));
    cluster.startAll().add("a", "hits", 5);
    cluster.stop("a");
    for (String name : List.of("meta", "checkpoint", "log-0000000000")) {
      Path file = cluster.directory("a").resolve(name);
      byte[] whole = Files.readAllBytes(file);
      byte[] damaged = whole.clone();
      damaged[20] ^= 1;
      Files.write(file, damaged);
      assertThatThrownBy(() -> cluster.start("a"))
          .hasMessageContainingAll(file + " is damaged at offset", "backup --data");
      Files.delete(file);
      assertThatThrownBy(() -> cluster.start("a")).hasMessageContainingAll(name, "is missing");
      Files.write(file, whole);
    }
    Files.write(cluster.directory("a").resolve("stop-image"), new byte[100]);
    cluster.start("a");
    assertThat(cluster.get("a", "hits")).isEqualTo(5);
  }

  @ParameterizedTest
  @ValueSource(strings = {"meta", "checkpoint", "log-0000000000"})
  void aDamagedReplicaIsRebuiltByTheOthers(String name) throws IOException {
    cluster.startAll().add("a", "hits", 5);
    cluster.stop("a");
    Files.write(cluster.directory("a").resolve(name), new byte[3]);
    cluster.start("a").ready().join();
    assertThat(cluster.get("a", "hits")).isEqualTo(5);
    assertThat(cluster.directory("a").resolve("set-aside").resolve(name)).hasSize(3);
  }

  @Test
  void anOldCopyIsRebuiltAlsoWhenAllHaveRestartedSince() throws IOException {
    cluster.startAll().add("a", "hits", 1);
    cluster.stop("a");
    Map<Path, byte[]> copy = cluster.files("a");
    cluster.start("a").ready().join();
    cluster.stop("c");
    cluster.add("b", "hits", 1);
    cluster.close();
    cluster.restore("a", copy);
    assertThat(cluster.startAll().get("a", "hits")).isEqualTo(2);
    assertThat(cluster.directory("a").resolve("set-aside")).isNotEmptyDirectory();
  }

  @Test
  void replicasThatAreAllDamagedFoundNoEmptyCluster() throws IOException {
    cluster.startAll().add("a", "hits", 5);
    cluster.close();
    for (String name : cluster.members.keySet()) {
      Files.write(cluster.directory(name).resolve("log-0000000000"), new byte[0]);
      cluster.options = builder -> builder.quorumWait(Duration.ofSeconds(2));
      cluster.start(name);
    }
    LocalCluster.until(
        () -> cluster.at("a").status().trouble().contains("waits for the others to rebuild it"));
    assertThatThrownBy(() -> cluster.add("a", "hits", 1))
        .hasMessageContaining("log-0000000000 is damaged");
    cluster.close();
    ByteArrayOutputStream backup = new ByteArrayOutputStream();
    assertThat(
            Counters.builder().salvage(cluster.directory("a").resolve("set-aside"), backup).keys())
        .isEqualTo(1);
  }

  private byte[] backUp(String name) throws IOException {
    try (Backup backup = cluster.at(name).backup().join()) {
      return backup.stream().readAllBytes();
    }
  }

  private void restore(byte[] backup, String name) throws IOException {
    Replica.restore(new ByteArrayInputStream(backup), cluster.directory(name));
  }
}
