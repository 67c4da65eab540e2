package dev.curia.verification.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Pipeline;

class RestartsIT extends ClusterFixture {
  @Test
  void eachSurvivorServesAllAndAStartingReplicaNeverAnswersNil() throws IOException {
    ProcessCluster cluster = cluster(3).start();
    for (Server writer : cluster.servers()) {
      set(writer, "by " + writer, "before");
      writer.kill();
      for (Server survivor : cluster.othersThan(writer)) {
        assertThat(get(survivor, "by " + writer)).isEqualTo("before");
      }
      set(cluster.othersThan(writer).get(0), "by " + writer, "while it was down");

      // This is the very first answer that is no error.
      assertThat(get(writer.start(), "by " + writer)).isEqualTo("while it was down");
    }

    cluster.servers().forEach(Server::kill);
    assertRefusesToRead(cluster.server(0).start().awaitListening(), "by c");
    assertThat(get(cluster.server(1).start(), "by c")).isEqualTo("while it was down");
  }

  @Test
  void aRollingRestartUnderLoadNeverTakesACounterBack() throws IOException {
    ProcessCluster cluster = cluster(3).start();
    Workload workload = load(cluster);
    List<Long> counts = new ArrayList<>();
    for (Server server : cluster.servers()) {
      counts.add(server.eventually(jedis -> jedis.incr("counter")));
      server.stop();
      cluster.othersThan(server).forEach(up -> counts.add(up.eventually(j -> j.incr("counter"))));
      workload.awaitProgress(100);
      counts.add(server.start().eventually(jedis -> jedis.incr("counter")));
    }
    assertThat(counts).isSorted().doesNotHaveDuplicates();
    workload.verify();
  }

  @Test
  void aCleanStopLeavesNothingToReplay() throws IOException {
    ProcessCluster cluster = cluster(3).start();
    Writes beforeTheStop = Writes.at(cluster.server(0));
    cluster.servers().forEach(beforeTheStop::assertAllAt);
    cluster.servers().forEach(Server::stop);
    for (Server server : cluster.start().servers()) {
      assertThat(replayed(server)).as("replayed by %s", server).isZero();
      beforeTheStop.assertAllAt(server);
    }

    Writes beforeTheKill = Writes.at(cluster.server(0));
    cluster.servers().forEach(beforeTheKill::assertAllAt);
    cluster.servers().forEach(Server::kill);
    for (Server server : cluster.start().servers()) {
      assertThat(replayed(server)).as("replayed by %s", server).isPositive();
      beforeTheKill.assertAllAt(server);
    }
  }

  @Test
  void aBurstLargerThanTheHeapIsTaken() throws IOException {
    ProcessCluster cluster = cluster(3).jvmOptions("-Xmx256m", "-XX:+UseSerialGC").start();
    String value = "v".repeat(8 << 10);
    int writesEach = 2_000;
    List<CompletableFuture<List<Object>>> clients = new ArrayList<>();
    for (int client = 0; client < 24; client++) {
      Pipeline pipeline = closeLater(cluster.server(0).connect()).pipelined();
      clients.add(
          CompletableFuture.supplyAsync(
              () -> {
                IntStream.range(0, writesEach).forEach(i -> pipeline.set("k" + i % 100, value));
                return pipeline.syncAndReturnAll();
              },
              Thread.ofPlatform()::start));
    }
    clients.forEach(client -> assertThat(client.join()).hasSize(writesEach).containsOnly("OK"));
    cluster.servers().forEach(server -> assertThat(get(server, "k99")).isEqualTo(value));
  }

  private static long replayed(Server server) {
    String output = server.process().output();
    Matcher count = Pattern.compile("replayed ([\\d,]+) command").matcher(output);
    assertThat(count.find()).as("a count of replayed commands in:%n%s", output).isTrue();
    return Long.parseLong(count.group(1).replace(",", ""));
  }
}
