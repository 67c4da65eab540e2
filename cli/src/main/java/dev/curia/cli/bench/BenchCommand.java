package dev.curia.cli.bench;

import dev.curia.cli.client.ClientOptions;
import dev.curia.cli.client.Endpoint;
import dev.curia.cli.client.Session;
import dev.curia.cli.terminal.Json;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The {@code curia bench} command. */
@Command(
    name = "bench",
    description =
        "Measure a cluster's throughput and latency, on keys of its own that it then removes.",
    sortOptions = false,
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {"0:every operation succeeded", "1:some failed", "2:wrong options"})
public final class BenchCommand implements Callable<Integer> {
  private static final Duration PATIENCE = Duration.ofSeconds(45);

  @Mixin private ClientOptions client = new ClientOptions();
  @Mixin private LoadOptions options = new LoadOptions();

  @Option(
      names = "--fill",
      description = "Write every key first, as the get workload always does. Not for incr or lock.")
  private boolean fill;

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Override
  public Integer call() throws IOException {
    List<Endpoint> servers = client.endpoints();
    Load load = options.load(servers.size());
    if (fill && (load.workload() == Workload.INCR || load.workload() == Workload.LOCK)) {
      throw new IllegalArgumentException(
          "--fill does not suit the " + load.workload() + " workload");
    }
    for (Endpoint server : servers) {
      try (Session session = server.connect(PATIENCE)) {
        session.call("PING");
      }
    }
    RunKeys keys = new RunKeys(load);
    try (Interruption interruption = new Interruption()) {
      try {
        Report report = measure(load, servers, keys, interruption);
        System.out.print(json ? Json.of(report) : report.text());
        return report.total().failed() == 0 ? 0 : 1;
      } finally {
        remove(keys, servers);
      }
    }
  }

  private Report measure(Load load, List<Endpoint> servers, RunKeys keys, Interruption interruption)
      throws IOException {
    String value = "v".repeat(load.valueBytes());
    try (Run run = new Run(load, servers)) {
      try (Session session = Endpoint.connectToAny(servers, PATIENCE)) {
        if (fill || load.workload().needsValues()) {
          keys.fill(session, value, interruption::happened);
        }
        run.connect(load.workload().steps(keys, value, session), keys);
      }
      return run.measure(interruption::happened);
    }
  }

  private static void remove(RunKeys keys, List<Endpoint> servers) throws IOException {
    try (Session session = Endpoint.connectToAny(servers, PATIENCE)) {
      keys.remove(session);
    } catch (IOException e) {
      throw new IOException(
          "the keys that start with %s were not removed: %s"
              .formatted(keys.prefix(), e.getMessage()),
          e);
    }
  }
}
