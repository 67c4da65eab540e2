package dev.curia.verification.performance;

import dev.curia.verification.cluster.ProcessCluster;
import dev.curia.verification.simulator.LatencyTables;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** Sites far apart, with clients at all of them. */
final class Sites {
  /** Each site's round trip to its nearest peer. */
  static final List<Double> NEAREST_MILLIS = List.of(60.0, 60.0, 80.0);

  static final List<Integer> CONFLICT_PERCENTS = List.of(0, 30, 100);

  private static final int WRITES_PER_SITE = 50;

  private Sites() {}

  static void measure(Figures figures) throws IOException {
    for (int[][] roundTripMillis : LatencyTables.layouts()) {
      int size = roundTripMillis.length;
      try (Scratch scratch = new Scratch();
          ProcessCluster cluster = scratch.cluster(size).proxied()) {
        for (int from = 0; from < size; from++) {
          for (int to = 0; to < from; to++) {
            cluster.delay(
                cluster.server(from),
                cluster.server(to),
                Duration.ofMillis(roundTripMillis[from][to]).dividedBy(2));
          }
        }
        Bench.run(
            cluster.start().servers(),
            "--in-flight 200 --connections 200 --hot 10 --warm-up 30 --seconds 1");
        String load =
            "--rate %d --connections %d ".formatted(WRITES_PER_SITE * size, WRITES_PER_SITE * size);
        for (int percent : CONFLICT_PERCENTS) {
          measure(figures, cluster, "" + percent, load + "--hot " + percent);
        }
        if (size == 3) {
          measure(figures, cluster, "read", load + "--workload get --keys 1000");
        }
      }
    }
  }

  private static void measure(Figures figures, ProcessCluster cluster, String name, String options)
      throws IOException {
    List<Bench.Row> rows =
        Bench.run(cluster.servers(), options + " --warm-up 2 --seconds 6").servers();
    String prefix = "sites." + rows.size() + "." + name + ".";
    for (int site = 0; site < rows.size(); site++) {
      figures.put(prefix + site, rows.get(site).meanMillis());
    }
    figures.put(
        prefix + "mean", rows.stream().mapToDouble(Bench.Row::meanMillis).average().orElseThrow());
  }
}
