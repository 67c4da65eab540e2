package dev.curia.cli.metrics;

import static dev.curia.cli.Servers.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curia.cli.Cli;
import dev.curia.cli.Servers;
import dev.curia.redis.RedisServer;
import dev.curia.replication.config.Address;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MetricsTest {
  private static final Path ROOT = Path.of(System.getProperty("curia.root"));
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @TempDir Path data;
  private Address address;
  private MetricsServer metrics;

  @BeforeEach
  void takePort() throws IOException {
    address = Address.parse(Servers.freeAddress());
    metrics = new MetricsServer(address);
  }

  @AfterEach
  void freePort() {
    metrics.close();
  }

  private HttpResponse<String> get(String path) throws Exception {
    HttpRequest request = HttpRequest.newBuilder(URI.create("http://" + address + path)).build();
    return HTTP.send(request, HttpResponse.BodyHandlers.ofString());
  }

  private static List<String> matches(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(found -> found.group()).toList();
  }

  private static List<String> namesIn(String file) throws IOException {
    return matches("\\b(curia|jvm|process)_\\w+", Files.readString(ROOT.resolve(file)));
  }

  @Test
  void theDashboardTheAlertsAndTheManualNameRealMetrics() throws Exception {
    try (RedisServer server = Servers.alone(Servers.builder(), data)) {
      metrics.serve(server, data, () -> Optional.of(Instant.ofEpochSecond(1234)));
      Cli.run("member", "remove", "a", "--server", Servers.address(server)).refuses("last voting");

      String scraped = get("/metrics").body();

      assertThat(scraped.lines())
          .contains(
              "curia_serving 1.0",
              "curia_failures_tolerated 0.0",
              "curia_requests_total 1.0",
              "curia_errors_total{code=\"ERR\"} 1.0",
              "curia_member_voting{member=\"a\"} 1.0",
              "curia_certificate_expiry_timestamp_seconds 1234.0");
      List<String> served = matches("(?m)^\\w+", scraped);
      assertThat(namesIn("deploy/dashboard.json")).isNotEmpty().isSubsetOf(served);
      assertThat(namesIn("deploy/alerts.yaml")).isNotEmpty().isSubsetOf(served);
      assertThat(namesIn("docs/operations.md"))
          .isSubsetOf(served)
          .containsAll(matches("(?m)^curia_\\w+", scraped));
      patiently().until(() -> get("/ready").statusCode() == 200);
    }
  }

  @Test
  void aReplicaWithNoQuorumIsLiveButNotReady() throws Exception {
    String members = "a=" + Servers.freeAddress() + ",b=" + Servers.freeAddress();
    try (RedisServer server =
        Servers.builder().start(replica -> replica.cluster("a", members).open(data))) {
      metrics.serve(server, data, () -> Optional.empty());

      assertThat(get("/live").statusCode()).isEqualTo(200);
      assertThat(get("/ready").statusCode()).isEqualTo(503);
      assertThat(get("/ready").body()).contains("waits for b");
      assertThat(get("/metrics").body()).contains("curia_serving 0.0");
      assertThat(get("/other").statusCode()).isEqualTo(404);
      assertThatThrownBy(() -> new MetricsServer(address))
          .hasMessageStartingWith("cannot serve metrics on " + address);
    }
    assertThat(get("/live").statusCode()).isEqualTo(503);
  }
}
