package dev.curia.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.State;
import dev.curia.replication.machine.StateMachine;
import dev.curia.replication.machine.Status;
import dev.curia.replication.machine.UnavailableException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class MemoryTest {
  private static final int MIB = 1 << 20;

  @TempDir Path root;
  Replicas<String, byte[], Long> cluster;

  /** "KEY LENGTH" stores so many zeros, or removes the key at 0. It gives the old length. */
  private static final class Blobs implements StateMachine<String, byte[], Long> {
    @Override
    public Keys keys(String command) {
      return Keys.writing(command.substring(0, command.indexOf(' ')));
    }

    @Override
    public Long apply(String command, State<byte[]> state) {
      String key = command.substring(0, command.indexOf(' '));
      int length = Integer.parseInt(command.substring(key.length() + 1));
      byte[] old = length == 0 ? state.remove(key) : state.put(key, new byte[length]);
      return old == null ? 0L : old.length;
    }
  }

  private void start(Map<String, Integer> limits) throws IOException {
    cluster = new Replicas<>(root, name -> program(limits.get(name)), "a", "b", "c").startAll();
    cluster.awaitVoters("a", "a", "b", "c");
  }

  private static Replica.Builder<String, byte[], Long> program(int limit) {
    return Replica.builder(new Blobs())
        .codecs(Codec.STRING, Codec.BYTES, Codec.LONG)
        .maxMemory(limit);
  }

  @AfterEach
  void stop() {
    cluster.close();
  }

  private Status.Memory memory(String name) {
    return cluster.at(name).status().memory();
  }

  @Test
  void allThatIsInFlightAtEveryReplicaCannotPassTheLimit() throws IOException {
    start(Map.of("a", 8 * MIB, "b", 8 * MIB, "c", 8 * MIB));
    List<CompletableFuture<Long>> all = new ArrayList<>();
    for (int i = 0; i < 600; i++) {
      all.add(cluster.at(List.of("a", "b", "c").get(i % 3)).submit("key" + i + " 100000"));
      if (i % 12 == 0) {
        all.get(Math.max(0, i - 12)).exceptionally(refused -> 0L).join();
      }
    }
    List<Throwable> failures =
        all.stream()
            .map(one -> one.handle((old, failure) -> failure).join())
            .filter(Objects::nonNull)
            .toList();
    assertThat(failures)
        .hasSize(600 - 82)
        .allMatch(failure ->
            failure instanceof UnavailableException && failure.getMessage().contains("no room"));
    assertThat(cluster.at("b").verify().join().agree()).isTrue();
    assertThat(memory("b").usedBytes()).isBetween(7L * MIB, 8L * MIB);
    Replicas.until(() -> memory("b").full());

    assertThat(cluster.at("c").submit("key0 0").join()).isEqualTo(100_000);
    assertThat(cluster.at("a").submit("again 100000").join()).isZero();
  }

  @Test
  void aCommandThatOutgrowsItsShareRunsOnce() throws IOException {
    start(Map.of("a", 8 * MIB, "b", 8 * MIB, "c", 8 * MIB));
    cluster.at("a").submit("first 1").join();
    assertThat(cluster.at("a").submit("large 3000000").join()).isZero();
    assertThat(cluster.at("a").submit("session", 1, "more 1500000").join()).isZero();
    assertThat(cluster.at("b").submit("large 0").join()).isEqualTo(3_000_000);
  }

  @Test
  void theLimitFollowsTheSmallestMemberAlsoWhileThatIsAway() throws IOException {
    start(Map.of("a", 64 * MIB, "b", 64 * MIB, "c", MIB));
    cluster.at("a").submit("first 1").join();
    List.of("c", "b", "a").forEach(cluster::stop);
    cluster.start("a");
    cluster.start("b").ready().join();
    assertThat(memory("a").limitBytes()).isEqualTo(MIB);
    assertThatThrownBy(() -> cluster.at("a").submit("large 2000000").join())
        .hasCauseInstanceOf(UnavailableException.class);

    cluster.programs = name -> program(32 * MIB);
    cluster.start("c");
    Replicas.until(() -> memory("a").limitBytes() == 32 * MIB);
    assertThat(cluster.at("a").submit("large 2000000").join()).isZero();
  }

  @Test
  void sessionsCount() throws IOException {
    start(Map.of("a", 20_000, "b", 20_000, "c", 20_000));
    assertThatThrownBy(() ->
            IntStream.range(0, 1_000)
                .forEach(i -> cluster.at("a").submit("session " + i, 1, "key 0").join()))
        .hasCauseInstanceOf(UnavailableException.class);
    IntStream.range(0, 5).forEach(i -> cluster.at("a").endSession("session " + i).join());
    assertThat(cluster.at("a").submit("another", 1, "key 0").join()).isZero();
  }

  @Test
  void aLargeValueGoesThroughCheckpointsSnapshotsAndBackupsInPieces() throws IOException {
    start(Map.of("a", 64 * MIB, "b", 64 * MIB, "c", 64 * MIB));
    String longKey = "k".repeat(300_000);
    cluster.at("a").submitAll(List.of("large 20000000", longKey + " 1")).join();
    try (Backup backup = cluster.at("a").backup().join()) {
      Backup.verify(backup.stream());
    }
    cluster.stop("c");
    cluster.wipe("c");
    cluster.start("c").ready().join();
    assertThat(cluster.at("c").submitAll(List.of("large 0", longKey + " 0")).join())
        .containsExactly(20_000_000L, 1L);
  }
}
