package dev.curia.verification.cluster;

import static dev.curia.verification.cluster.Curia.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

@Tag("patient")
class BackupIT extends ClusterFixture {
  @Test
  void aBackupUnderLoadIsConsistentAndStartsANewCluster() throws IOException {
    ProcessCluster old = cluster(3).start();
    var acknowledged = new AtomicLong();
    var writer =
        CompletableFuture.runAsync(
            () -> {
              try (Jedis jedis = old.server(0).connect()) {
                for (long n = 1; ; n++) {
                  jedis.mset("left", "" + n, "right", "" + n);
                  acknowledged.set(n);
                }
              }
            },
            Thread.ofPlatform()::start);
    long before = patiently("writes").until(acknowledged::get, count -> count >= 100);
    Path file = directory.resolve("live.backup");
    succeeds(old.curia("backup", "--server", old.server(1).address(), "" + file));
    assertThat(writer).as("writes go on").isNotDone();
    String oldId = clusterId(old);
    old.close();

    ProcessCluster fresh = cluster(3);
    for (Server server : fresh.servers()) {
      assertThat(succeeds(restore(fresh, server, file))).contains("fencing tokens");
    }
    List<String> values = fresh.start().server(2).eventually(j -> j.mget("left", "right"));
    assertThat(values.get(0)).isEqualTo(values.get(1));
    assertThat(Long.parseLong(values.get(0))).isGreaterThanOrEqualTo(before);
    assertThat(clusterId(fresh)).isNotEqualTo(oldId);

    assertThat(fails(restore(fresh, fresh.server(0).kill(), file)))
        .contains("" + fresh.server(0).data());
    byte[] bytes = Files.readAllBytes(file);
    bytes[bytes.length / 2] ^= 1;
    Path damaged = Files.write(directory.resolve("damaged.backup"), bytes);
    assertThat(fails(restore(fresh, fresh.server(0).wipe(), damaged))).contains("damaged");
  }

  @Test
  void aStoppedSurvivorIsBackedUpAndDifferentFilesFormNoCluster() throws IOException {
    ProcessCluster old = cluster(3).start();
    Server survivor = old.server(0);
    Path early = directory.resolve("early.backup");
    Path last = directory.resolve("last.backup");
    set(survivor, "k", "early");
    succeeds(old.curia("backup", "--server", survivor.address(), "" + early));
    set(survivor, "k", "last");
    survivor.stop();
    old.close();
    assertThat(succeeds(old.curia("backup", "--data", "" + survivor.data(), "" + last)))
        .contains("missing");

    ProcessCluster fresh = cluster(2);
    succeeds(restore(fresh, fresh.server(0), last));
    succeeds(restore(fresh, fresh.server(1), early));
    fresh.servers().forEach(Server::start);
    Server odd = fresh.server(1);
    patiently("a complaint; see " + odd.logFile())
        .until(() -> odd.process().output().contains("backup"));
    assertRefusesToRead(fresh.server(0).awaitListening(), "k");

    succeeds(restore(fresh, odd.wipe(), last));
    assertThat(get(odd.start(), "k")).isEqualTo("last");
  }

  private static String clusterId(ProcessCluster cluster) {
    String info = cluster.server(0).call(Jedis::info);
    return info.lines().filter(line -> line.startsWith("cluster_id:")).findAny().orElseThrow();
  }

  private static Curia.Result restore(ProcessCluster cluster, Server server, Path file) {
    return cluster.curia("restore", "--data", "" + server.data(), "" + file);
  }
}
