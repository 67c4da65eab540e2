package dev.curia.cli.bench;

import static dev.curia.cli.Servers.patiently;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import dev.curia.cli.Cli;
import dev.curia.cli.Servers;
import dev.curia.cli.client.ClientOptions;
import dev.curia.cli.client.Session;
import dev.curia.redis.RedisServer;
import dev.curia.replication.NettyLoop;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

@Timeout(120)
class BenchTest {
  private RedisServer server;
  private Session session;
  private String address;

  @BeforeEach
  void start(@TempDir Path data) throws IOException {
    server = Servers.alone(Servers.builder().maxMemory(8 << 20), data);
    address = Servers.address(server);
    session =
        CommandLine.populateCommand(new ClientOptions(), "--server", address)
            .connect(Duration.ofMinutes(1));
    session.call("SET", "curia-bench:mine", "kept");
  }

  @AfterEach
  void onlyOthersKeysAreLeft() throws IOException {
    try {
      assertThat(session.call("DBSIZE")).isEqualTo(1);
      assertThat(session.text("GET", "curia-bench:mine")).isEqualTo("kept");
    } finally {
      session.close();
      server.close();
    }
  }

  private Cli bench(String options) {
    return Cli.run((Object[]) ("bench --warm-up=0 --server=" + address + " " + options).split(" "));
  }

  private Report report(String options) {
    return new Gson().fromJson(bench("--json " + options).succeeds(), Report.class);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--workload=set --hot=30% --keys=5000",
        "--workload=GET --keys=3 --value-size=1MiB --in-flight=2",
        "--workload=incr --connections=60",
        "--workload=transaction --keys=11 --fill",
        "--workload=lock --keys=1"
      })
  void eachWorkloadIsAnswered(String options) {
    Report report = report("--seconds=0.2 " + options);

    assertThat(report.total().failed()).isZero();
    assertThat(report.total().maxMillis())
        .isPositive()
        .isGreaterThanOrEqualTo(report.total().p50Millis());
  }

  @Test
  void anOpenLoopChargesAPauseToEveryOperationThatWasDueInIt() {
    var running =
        CompletableFuture.supplyAsync(
            () -> report("--rate=500 --in-flight=1 --seconds=2"), Thread.ofPlatform()::start);
    patiently().until(() -> session.call("DBSIZE") > 1);
    var pause =
        new CompletableFuture<Boolean>().completeOnTimeout(true, 700, TimeUnit.MILLISECONDS);
    NettyLoop.of(server.replica()).eventLoop().execute(pause::join);

    Report report = running.join();

    // Timed from when it was sent, one operation in a thousand would have been slow.
    assertThat(report.total().p99Millis()).isGreaterThan(300);
    assertThat(report.total().operations() + report.neverStarted()).isLessThanOrEqualTo(1000);
  }

  @Test
  void refusedOperationsAreCountedAndExplained() {
    bench("--seconds=0.2 --value-size=1MiB --keys=1000 --in-flight=64")
        .refuses("The first failure at " + address + ": OOM");
  }

  @Test
  void aSignalEndsTheRunAndRemovesItsKeys() throws Exception {
    Process bench =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                "dev.curia.cli.Main",
                "bench",
                "--keys=1000",
                "--seconds=100",
                "--server=" + address)
            .start();
    try {
      patiently().until(() -> session.call("DBSIZE") > 1);
      bench.toHandle().destroy();
      assertThat(bench.getInputStream()).asString(UTF_8).contains("PER SECOND");
      assertThat(bench.waitFor()).isEqualTo(128 + 15);
    } finally {
      bench.destroyForcibly();
    }
  }
}
