package dev.curia.redis.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.server.admin.VerificationText;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class AdminCommandsTest {
  private final FakeCluster cluster = new FakeCluster();
  private final FakeClient client = cluster.a.connect();

  @Test
  void aChangeOfMembersRepliesInItsTurn() {
    assertThat(client.call("curia add c c:7000", "curia remove d", "ping"))
        .contains("epoch\t0\ta\t", "b\tb:7000\ttrue\ttrue\t90\ttrue\t")
        .endsWith("-ERR no member d +PONG");
  }

  @Test
  void aBackupIsReadNoFasterThanItsClientReads() {
    client.send("curia backup", "ping");
    assertThat(client.read()).isEqualTo("$4000");
    for (int chunk = 0; chunk < 3; chunk++) {
      assertThat(cluster.administration.chunksRead).isEqualTo(chunk + 1);
      assertThat(client.read())
          .isEqualTo(String.valueOf(chunk).repeat(FakeAdministration.CHUNK_BYTES));
    }
    assertThat(client.read()).endsWith("333 +PONG");
    assertThat(cluster.administration.downloadClosed).isTrue();
  }

  @Test
  void anAbandonedBackupIsClosed() {
    client.send("curia backup");
    client.connection.close();
    assertThat(cluster.administration.downloadClosed).isTrue();
  }

  @Test
  void aVerificationIsReadBackAsItWasGiven() throws IOException {
    String text = "a\tffffffffffffffff\tfalse\nb\t0000000000000002\ttrue\nc\t-\tfalse\n";
    assertThat(client.call("curia verify")).contains(text.strip());
    assertThat(VerificationText.of(VerificationText.parse(text))).isEqualTo(text);
  }
}
