package dev.curia.redis.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.redis.command.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/**
 * Replays the requests whose replies depend on time, chance or the server, on a cluster where those
 * are fixed. {@code -Dcuria.recordReplies} writes the replies anew, which must then be read.
 */
class TranscriptTest {
  private static final Path FILE =
      Path.of(
          System.getProperty("curia.root"),
          "redis/src/test/resources/dev/curia/redis/client/transcript.txt");

  @Test
  void theRepliesAreAsRecorded() throws IOException {
    FakeCluster cluster = new FakeCluster();
    FakeClient client = cluster.a.connect();
    StringBuilder text = new StringBuilder();
    for (String line : Files.readAllLines(FILE)) {
      if (line.startsWith("> ")) {
        String reply = client.call(line.substring(2));
        for (String more = client.read(); !more.isEmpty(); more = client.read()) {
          reply += more;
        }
        reply = reply.replaceAll("[^ -~]", ".");
        reply =
            reply.length() > 1000
                ? reply.substring(0, 200) + "... with the hash " + reply.hashCode()
                : reply;
        text.append(line)
            .append('\n')
            .append(
                line.contains("genpass") ? reply.replaceAll("\\p{XDigit}{8}", "(random)") : reply)
            .append('\n');
      }
    }
    if (Boolean.getBoolean("curia.recordReplies")) {
      Files.writeString(FILE, text);
    }
    assertThat(FILE).hasContent(text.toString());
  }

  @Test
  void everyCommandHasItsDocument() {
    assertThat(new FakeCluster().a.connect().call("command docs"))
        .contains(Clients.COMMANDS.commands().stream().map(Command::name).toList());
  }
}
