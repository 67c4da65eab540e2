package dev.curia.verification.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.verification.redis.RespClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** Directories in which release 0.1.0 has logged a request that kills every replica. */
@Tag("patient")
class PoisonIT extends ClusterFixture {
  private static final Pattern NAME =
      Pattern.compile("died twice while it ran command (\\S+) .*setbit.* --skip \\1,");

  @Test
  void theCommandIsNamedAndSkippedAndEveryOtherWriteIsKept() throws IOException {
    ProcessCluster cluster = cluster(3).release(Release.FIRST);
    cluster
        .servers()
        .forEach(server ->
            server.environment(Map.of("_JAVA_OPTIONS", "-Xmx128m -XX:+ExitOnOutOfMemoryError")));
    Server first = cluster.start().server(0);
    set(first, "before", "kept");
    try (RespClient client = new RespClient(first.port())) {
      List<List<String>> requests = new ArrayList<>(List.of(List.of("multi")));
      IntStream.range(0, 5)
          .forEach(i -> requests.add(List.of("setbit", "b" + i, "250000000", "1")));
      requests.add(List.of("exec"));
      client.send(requests);
      cluster.servers().forEach(Server::awaitExit);
    }

    cluster.release(Release.CURRENT);
    // Those whose logs lack the decision die once they have heard it.
    Matcher named = NAME.matcher("");
    for (int start = 0; !named.find(); start++) {
      assertThat(start).isLessThan(4);
      cluster.servers().forEach(Server::start);
      Curia.patiently("a majority to end")
          .until(() -> cluster.servers().stream().filter(Server::isAlive).count() < 2);
      cluster.servers().forEach(Server::discard);
      named.reset(
          cluster.servers().stream()
              .map(server -> server.process().output())
              .collect(Collectors.joining()));
    }

    Path backup = directory.resolve("backup");
    succeeds(
        cluster.curia(
            "backup", "--data", "" + first.data(), "--skip", named.group(1), "" + backup));
    assertThat(Files.readString(backup, ISO_8859_1)).contains("kept").hasSizeLessThan(1_000);

    cluster.flags("--skip", named.group(1)).start();
    for (Server server : cluster.servers()) {
      assertThat(get(server, "before")).isEqualTo("kept");
      assertThat(server.<Long>call(Jedis::dbSize)).isEqualTo(1);
    }
  }
}
