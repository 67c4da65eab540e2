package dev.curia.verification.cluster;

import static dev.curia.verification.cluster.Curia.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

class DevTest extends ClusterFixture {
  private final int port = Ports.freeRange(3);

  @Test
  void keepsItsDataThroughAKillAndStopsCleanly() {
    Curia first = startDev();
    awaitAnnouncement(first);
    try (var jedis = new Jedis("127.0.0.1", port)) {
      jedis.set("a", "1");
    }
    // A replica that is killed inside a command rightly warns of it, so all must have run it.
    for (int replica = 1; replica < 3; replica++) {
      try (var jedis = new Jedis("127.0.0.1", port + replica)) {
        assertThat(jedis.get("a")).isEqualTo("1");
      }
    }
    first.close();

    Curia second = startDev();
    awaitAnnouncement(second);
    try (var jedis = new Jedis("127.0.0.1", port + 2)) {
      assertThat(jedis.get("a")).isEqualTo("1");
    }
    // A JVM treats this as it does Ctrl-C, which background jobs are set to ignore.
    second.signal("TERM");
    assertThat(second.awaitExit().output()).doesNotContain("Exception", "WARN", "ERROR");
  }

  @Test
  void aTakenPortGetsOneLine() throws IOException {
    try (var taken = new ServerSocket(port + 1, 1, InetAddress.getLoopbackAddress())) {
      assertThat(fails(startDev().awaitExit()))
          .hasLineCount(1)
          .contains(Integer.toString(taken.getLocalPort()));
    }
  }

  private Curia startDev() {
    String data = directory.resolve("data").toString();
    return closeLater(
        Curia.start(directory.resolve("dev.log"), "dev", "--port", "" + port, "--data", data));
  }

  private void awaitAnnouncement(Curia dev) {
    patiently("how to connect").until(() -> dev.output().contains("redis-cli") || !dev.isAlive());
    assertThat(dev.output()).contains("redis-cli -p " + port);
  }
}
