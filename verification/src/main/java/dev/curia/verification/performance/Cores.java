package dev.curia.verification.performance;

import dev.curia.verification.cluster.ProcessCluster;
import dev.curia.verification.cluster.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** How a replica's work falls on its threads, when clients' sockets have threads of their own. */
final class Cores {
  private static final int IO_THREADS = 2;
  private static final int SECONDS = 8;
  private static final String ETCD = "etcd's put, 1,024 in flight";

  /** The options of each load, by the name that the page gives it. */
  static final Map<String, String> LOADS = new LinkedHashMap<>();

  static {
    LOADS.put("SET, 1,024 in flight", "--in-flight 1024 --connections 6");
    LOADS.put("SET, 256 connections", "--in-flight 256 --connections 256");
    LOADS.put(
        "GET, 256 connections", "--in-flight 256 --connections 256 --workload get --keys 1000");
    LOADS.put(ETCD, "--in-flight 1024 --connections 6 --api etcd");
  }

  private Cores() {}

  static void measure(Figures figures) throws IOException {
    for (boolean isEtcd : List.of(false, true)) {
      try (Scratch scratch = new Scratch();
          ProcessCluster cluster = scratch.cluster(3).flags("--io-threads=" + IO_THREADS)) {
        (isEtcd ? cluster.etcd() : cluster).start();
        for (Map.Entry<String, String> load : LOADS.entrySet()) {
          if (load.getKey().equals(ETCD) == isEtcd) {
            measure(figures, cluster, "cores." + load.getKey(), load.getValue());
          }
        }
      }
    }
  }

  /** The ceiling is the rate at which the busiest thread would need a whole core. */
  private static void measure(Figures figures, ProcessCluster cluster, String name, String options)
      throws IOException {
    Bench.run(cluster.servers(), options + " --seconds 1 --warm-up 15");
    Server server = cluster.server(0);
    Map<String, Double> before = secondsByThread(server);
    Bench.Row row =
        Bench.run(cluster.servers(), options + " --warm-up 0 --seconds " + SECONDS).total();
    Map<String, Double> spent = secondsByThread(server);
    spent.replaceAll((thread, seconds) -> seconds - before.getOrDefault(thread, 0.0));
    double all = spent.values().stream().mapToDouble(seconds -> seconds).sum();
    spent.computeIfPresent("io", (_, seconds) -> seconds / IO_THREADS);
    figures.put(name, row.perSecond());
    for (Map.Entry<String, Double> thread : spent.entrySet()) {
      figures.put(name + "." + thread.getKey(), Math.rint(100 * thread.getValue() / all));
    }
    figures.put(name + ".ceiling", row.operations() / Collections.max(spent.values()));
  }

  /** The processor time of Curia's own threads, by their kind. */
  private static Map<String, Double> secondsByThread(Server server) throws IOException {
    Map<String, Double> seconds = new HashMap<>();
    try (var tasks =
        Files.newDirectoryStream(Path.of("/proc/" + server.process().pid() + "/task"))) {
      for (Path task : tasks) {
        String name = Files.readString(task.resolve("comm"));
        if (name.startsWith("curia-")) {
          long nanos =
              Long.parseLong(Files.readString(task.resolve("schedstat")).split(" ", -1)[0]);
          seconds.merge(name.split("-", -1)[1], nanos / 1e9, Double::sum);
        }
      }
    }
    return seconds;
  }
}
