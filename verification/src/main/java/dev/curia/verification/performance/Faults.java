package dev.curia.verification.performance;

import dev.curia.verification.cluster.FaultyDisk;
import dev.curia.verification.cluster.ProcessCluster;
import dev.curia.verification.cluster.Server;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** What the other replicas' clients see when one replica dies, freezes or has a slow disk. */
final class Faults {
  private static final String HOT_KEY = "--hot 100 --in-flight 3 --warm-up 1 --seconds 4";
  private static final int REPEATS = 3;

  private interface Action {
    void run() throws IOException;
  }

  private Faults() {}

  static void measure(Figures figures) throws IOException, InterruptedException {
    try (Scratch scratch = new Scratch();
        ProcessCluster cluster = scratch.cluster(3)) {
      Server victim = cluster.server(2);
      FaultyDisk disk = new FaultyDisk(victim);
      cluster.start();
      String full = "--in-flight 1024 --seconds 5 --warm-up ";
      figures.put("three.alive", Bench.run(cluster.servers(), full + 12).total().perSecond());
      figures.put("pause.freeze", pause(cluster, victim::freeze, victim::thaw));
      figures.put(
          "pause.disk", pause(cluster, () -> disk.slowDown(Duration.ofSeconds(3)), disk::mend));
      figures.put("pause.stop", pause(cluster, victim::stop, () -> {}));
      figures.put("pause.kill", pause(cluster, victim::kill, () -> {}));
      victim.kill();
      figures.put("one.dead", Bench.run(cluster.othersThan(victim), full + 2).total().perSecond());
    }
  }

  /** The median, over some runs, of the longest that a write took at the first two replicas. */
  private static double pause(ProcessCluster cluster, Action fault, Action cure)
      throws IOException, InterruptedException {
    List<Double> pauses = new ArrayList<>();
    for (int run = 0; run < REPEATS; run++) {
      Bench bench = new Bench(cluster.start().servers(), HOT_KEY);
      Thread.sleep(2_500);
      fault.run();
      Thread.sleep(1_500);
      cure.run();
      List<Bench.Row> rows = bench.await().servers();
      pauses.add(Math.max(rows.get(0).maxMillis(), rows.get(1).maxMillis()));
    }
    return Figures.median(pauses);
  }
}
