package dev.curia.verification.performance;

import dev.curia.verification.cluster.ProcessCluster;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** Three sites far apart, with clients at all of them. */
final class Sites {
  /** Each site's round trip to its nearest peer. */
  static final List<Double> NEAREST_MILLIS = List.of(60.0, 60.0, 80.0);

  private Sites() {}

  static void measure(Figures figures) throws IOException {
    try (Scratch scratch = new Scratch();
        ProcessCluster cluster = scratch.cluster(3).proxied()) {
      cluster.delay(cluster.server(0), cluster.server(1), Duration.ofMillis(30));
      cluster.delay(cluster.server(0), cluster.server(2), Duration.ofMillis(40));
      cluster.delay(cluster.server(1), cluster.server(2), Duration.ofMillis(65));
      cluster.start();
      measure(
          figures, cluster, "load", "--rate 20000 --connections 3000 --keys 1000000 --warm-up 25");
      measure(figures, cluster, "write", "--in-flight 3 --warm-up 1");
      measure(figures, cluster, "read", "--workload get --in-flight 3 --keys 1000 --warm-up 1");
      measure(figures, cluster, "hot", "--in-flight 12 --connections 12 --hot 30 --warm-up 1");
    }
  }

  private static void measure(Figures figures, ProcessCluster cluster, String name, String options)
      throws IOException {
    List<Bench.Row> rows = Bench.run(cluster.servers(), options + " --seconds 6").servers();
    double trips = 0;
    for (int site = 0; site < rows.size(); site++) {
      figures.put("sites." + name + "." + site, rows.get(site).meanMillis());
      trips += rows.get(site).meanMillis() / NEAREST_MILLIS.get(site) / rows.size();
    }
    figures.put("sites." + name + ".trips", trips);
  }
}
