package dev.curia.cli.bench;

import dev.curia.cli.client.ClientOptions;
import dev.curia.cli.options.Api;
import dev.curia.cli.terminal.Json;
import java.io.IOException;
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
    Load load = options.load(client.endpoints().size());
    if (fill && (load.workload() == Workload.INCR || load.workload() == Workload.LOCK)) {
      throw new IllegalArgumentException(
          "--fill does not suit the " + load.workload() + " workload");
    }
    client.api().requireFor(Api.REDIS, "the incr workload", load.workload() == Workload.INCR);
    Target target =
        client.api() == Api.ETCD ? new EtcdTarget(client) : new RedisTarget(client.endpoints());
    target.check();
    RunKeys keys = new RunKeys(load);
    try (Interruption interruption = new Interruption()) {
      try {
        Report report = measure(load, target, keys, interruption);
        System.out.print(json ? Json.of(report) : report.text());
        return report.total().failed() == 0 ? 0 : 1;
      } finally {
        remove(keys, target);
      }
    }
  }

  private Report measure(Load load, Target target, RunKeys keys, Interruption interruption)
      throws IOException {
    try (Run run = new Run(load, target.addresses())) {
      target.prepare(
          load.workload(),
          keys,
          "v".repeat(load.valueBytes()),
          fill || load.workload().needsValues(),
          interruption::happened);
      run.connect(target, keys);
      return run.measure(interruption::happened);
    }
  }

  private static void remove(RunKeys keys, Target target) throws IOException {
    try {
      target.remove(keys);
    } catch (IOException e) {
      throw new IOException(
          "the keys that start with %s were not removed: %s"
              .formatted(keys.prefix(), e.getMessage()),
          e);
    }
  }
}
