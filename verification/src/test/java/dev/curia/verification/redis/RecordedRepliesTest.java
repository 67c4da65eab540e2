package dev.curia.verification.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.redis.RedisServer;
import dev.curia.redis.client.Clients;
import dev.curia.redis.command.Command;
import dev.curia.verification.cluster.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Replays what {@link DifferentialIT} has recorded, so that a wrong reply is noticed with no Redis
 * at hand.
 */
class RecordedRepliesTest {
  private static final List<String> FILES = List.of("redis-7.2.txt", "redis-8.txt");

  /** The requests whose replies Redis cannot give, which the server's own tests replay. */
  private static final Path TRANSCRIPT =
      Path.of(
          System.getProperty("curia.root"),
          "redis/src/test/resources/dev/curia/redis/client/transcript.txt");

  @Test
  void theRepliesAreThoseThatRedisGave(@TempDir Path directory) throws IOException {
    try (RedisServer server =
            RedisServer.builder(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .start(replica ->
                    replica
                        .cluster("a", Map.of("a", "127.0.0.1:" + Ports.free()))
                        .open(directory));
        RespClient client = new RespClient(server.address().getPort())) {
      server.replica().ready().join();
      for (String file : FILES) {
        Comparison comparison =
            new Comparison(client, Recording.age(Recording.FOLDER.resolve(file)));
        for (Recording.Pipeline pipeline : Recording.read(Recording.FOLDER.resolve(file))) {
          comparison.check(pipeline.requests(), pipeline.replies());
        }
      }
    }
  }

  @Test
  void everyCommandHasARecordedReply() throws IOException {
    List<List<String>> requests = new ArrayList<>();
    for (String file : FILES) {
      for (Recording.Pipeline pipeline : Recording.read(Recording.FOLDER.resolve(file))) {
        IntStream.range(0, pipeline.requests().size())
            .filter(i ->
                pipeline.replies().get(i).type() != '-'
                    && !pipeline.replies().get(i).text().equals("QUEUED"))
            .forEach(i -> requests.add(pipeline.requests().get(i)));
      }
    }
    Files.readAllLines(TRANSCRIPT).stream()
        .filter(line -> line.startsWith("> "))
        .forEach(line -> requests.add(List.of(line.substring(2).split(" ", -1))));
    assertThat(
            requests.stream()
                .map(words -> Clients.COMMANDS.find(Greed.request(words)).name())
                .distinct())
        .containsAll(Clients.COMMANDS.commands().stream().map(Command::name).toList());
  }
}
