package dev.curia.verification.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisException;

class DisksIT extends ClusterFixture {
  @Test
  void oneSlowDiskDoesNotHoldUpTheClientsOfTheOthers() throws IOException {
    ProcessCluster cluster = cluster(3);
    Server slow = cluster.server(2);
    var disk = new FaultyDisk(slow);
    cluster.start();
    Workload workload = load(cluster);

    disk.slowDown();
    // The slow replica's own client writes the same key, so its commands are in everyone's way.
    var slowClient =
        CompletableFuture.runAsync(() -> set(slow, "shared", "slow"), Thread.ofPlatform()::start);
    Instant end = Instant.now().plusSeconds(7);
    // A client that waited for one of those syncs, of 3 s each, would time out.
    try (var a = new Jedis("127.0.0.1", cluster.server(0).port(), 1_500);
        var b = new Jedis("127.0.0.1", cluster.server(1).port(), 1_500)) {
      while (Instant.now().isBefore(end)) {
        assertThat(a.set("shared", "a")).isEqualTo("OK");
        assertThat(b.get("shared")).isIn("a", "slow");
      }
    }
    disk.mend();
    slowClient.join();
    workload.verify();
  }

  @Test
  void fullDisksAcknowledgeNothingFalselyAndFreeingSpaceIsEnough() throws IOException {
    ProcessCluster cluster = cluster(3);
    List<Server> majority = cluster.othersThan(cluster.server(0));
    List<FaultyDisk> disks = new ArrayList<>();
    for (Server server : majority) {
      disks.add(new FaultyDisk(server));
    }
    Workload workload = load(cluster.start());

    for (int i = 0; i < majority.size(); i++) {
      Server server = majority.get(i);
      disks.get(i).fill();
      assertThat(fails(server.awaitExit())).contains("" + server.data(), "No space left");
    }
    assertThatThrownBy(() -> cluster.server(0).call(jedis -> jedis.set("k", "v")))
        .isInstanceOf(JedisException.class);
    Server stillFull = majority.get(0).start();
    assertThat(fails(stillFull.awaitExit())).contains("" + stillFull.data(), "No space left");

    // Only the disks that were full are left to say what was acknowledged.
    cluster.server(0).kill();
    for (FaultyDisk disk : disks) {
      disk.mend();
    }
    majority.forEach(Server::start);
    workload.awaitProgress(100);
    workload.verify();
  }

  @Test
  void damageToSyncedDataIsNamedAndHealed() throws IOException {
    ProcessCluster cluster = cluster(3).start();
    Server victim = cluster.server(1);
    set(victim, "early", "a needle");
    IntStream.range(0, 20).forEach(i -> set(victim, "late", "" + i));
    victim.kill();

    Path damaged = overwrite(victim, "a needle");
    assertThat(get(victim.start(), "early")).isEqualTo("a needle");
    assertThat(victim.process().output())
        .contains("" + damaged, "is damaged at offset", "setting its files aside");
  }

  @Test
  void pastMaxMemoryOnlyWritesThatAddDataAreRefused() throws IOException {
    ProcessCluster cluster = cluster(3).flags("--max-memory", "4mb").start();
    String value = "v".repeat(100_000);
    try (Jedis jedis = cluster.server(0).connect()) {
      assertThatThrownBy(() -> IntStream.range(0, 100).forEach(i -> jedis.set("k" + i, value)))
          .hasMessageStartingWith("OOM");
      assertThat(jedis.dbSize()).isBetween(30L, 45L);
    }
    try (Jedis jedis = cluster.server(1).connect()) {
      assertThat(jedis.get("k0")).isEqualTo(value);
      assertThatThrownBy(() -> jedis.set("more", value)).hasMessageStartingWith("OOM");
      assertThat(jedis.del("k0", "k1", "k2", "k3")).isEqualTo(4);
      assertThat(jedis.set("more", value)).isEqualTo("OK");
    }
  }

  private static Path overwrite(Server server, String text) throws IOException {
    for (Path file : server.files()) {
      String content = Files.isRegularFile(file) ? Files.readString(file, ISO_8859_1) : "";
      if (content.contains(text)) {
        return Files.writeString(
            file, content.replace(text, "?".repeat(text.length())), ISO_8859_1);
      }
    }
    throw new AssertionError("no file holds " + text);
  }
}
