package dev.curia.verification.performance;

import com.google.gson.Gson;
import dev.curia.verification.cluster.Curia;
import dev.curia.verification.cluster.Server;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** One run of {@code curia bench}. */
final class Bench {
  private final Curia process;

  record Row(
      long operations,
      double perSecond,
      double meanMillis,
      double p50Millis,
      double p99Millis,
      double p999Millis,
      double maxMillis,
      long failed) {}

  record Report(Row total, List<Row> servers) {}

  /** Starts it. The options are parted by spaces. */
  Bench(List<Server> servers, String options) {
    String addresses = servers.stream().map(Server::address).collect(Collectors.joining(","));
    List<String> arguments = new ArrayList<>(List.of("bench", "--json", "--server", addresses));
    arguments.addAll(List.of(options.split(" ", -1)));
    process = Curia.launch(servers.get(0).data().resolveSibling("bench.log"), arguments);
  }

  /** Runs it to its end, and throws unless every operation succeeded. */
  static Report run(List<Server> servers, String options) {
    Report report = new Bench(servers, options).await();
    if (report.total().failed() > 0) {
      throw new IllegalStateException("operations failed with " + options + ": " + report);
    }
    return report;
  }

  Report await() {
    String output = process.awaitExit().output();
    if (!output.contains("{")) {
      throw new IllegalStateException("curia bench failed: " + output);
    }
    String json = output.substring(output.indexOf('{'), output.lastIndexOf('}') + 1);
    return new Gson().fromJson(json, Report.class);
  }
}
