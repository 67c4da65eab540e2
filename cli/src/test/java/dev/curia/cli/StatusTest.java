package dev.curia.cli;

import static dev.curia.cli.Servers.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import dev.curia.redis.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StatusTest {
  @TempDir Path folder;

  private RedisServer start(String name, String members) throws IOException {
    return Servers.builder()
        .start(replica -> replica.cluster(name, members).open(folder.resolve(name)));
  }

  @Test
  @SuppressWarnings("try") // The replicas are stopped one by one.
  void theVerdictAndTheExitCodeFollowTheFailures() throws IOException {
    String members =
        "a=%s,b=%s,c=%s"
            .formatted(Servers.freeAddress(), Servers.freeAddress(), Servers.freeAddress());
    try (RedisServer a = start("a", members);
        RedisServer b = start("b", members);
        RedisServer c = start("c", members)) {
      // The first server that answers is asked.
      String at = "--server=" + Servers.address(c) + "," + Servers.address(a);
      expect(at, 0, "Healthy: 3 of 3 replicas vote. The cluster can take 1 more failure.");

      c.close();
      expect(at, 1, "The cluster can take no more failures.\nc is unreachable.");
      var json = JsonParser.parseString(Cli.run("status", at, "--json").output()).getAsJsonObject();
      assertThat(json.getAsJsonObject("status").getAsJsonArray("members")).hasSize(3);

      b.close();
      expect(at, 2, "Unavailable: a does not serve: no quorum: b and c cannot be reached");

      a.close();
      expect(at, 2, "Unavailable: cannot reach");
    }
    assertThat(Cli.run("status", "--password-file", folder.resolve("none")).status()).isEqualTo(3);
  }

  @Test
  @SuppressWarnings("try") // It only has to run.
  void anOldListOfMembersDoesNotHoldUpARollingRestart() throws IOException {
    String first = "a=" + Servers.freeAddress();
    String second = Servers.freeAddress();
    try (RedisServer a = start("a", first)) {
      a.replica().ready().thenCompose(_ -> a.replica().addMember("b", second)).join();
      try (RedisServer b = start("b", first + ",b=" + second)) {
        expect("--server=" + Servers.address(a), 0, "a was started with an outdated --cluster.");
      }
    }
  }

  @Test
  void aClientOfRedisDoesNotReadItsServersKey() throws IOException {
    Cli.run("certs", "--dir", folder, "a").succeeds();
    Path own = folder.resolve("a");
    var builder = Servers.builder().tls(own.resolve("cert.pem"), own.resolve("key.pem"));
    try (RedisServer server = Servers.alone(builder, folder.resolve("data"))) {
      Files.delete(own.resolve("key.pem"));
      Cli.run(
              "status",
              "--server",
              Servers.address(server),
              "--tls-ca",
              own.resolve("ca.pem"),
              "--tls-cert",
              own.resolve("cert.pem"),
              "--tls-key",
              own.resolve("key.pem"))
          .succeeds();
    }
  }

  private static void expect(String server, int status, String text) {
    patiently()
        .until(
            () -> Cli.run("status", server),
            result -> result.status() == status && result.output().contains(text));
  }
}
