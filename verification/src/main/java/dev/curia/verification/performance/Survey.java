package dev.curia.verification.performance;

import dev.curia.verification.cluster.Curia;
import dev.curia.verification.cluster.FaultyDisk;
import dev.curia.verification.cluster.ProcessCluster;
import dev.curia.verification.cluster.Server;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Many kinds of load, each measured briefly. */
final class Survey {
  private static final String FULL = "--in-flight 1024";

  /** The loads on three replicas, by the name that the page gives them. */
  static final Map<String, String> LOADS = new LinkedHashMap<>();

  static final String HALF_RATE = "Open loop at half that rate";
  static final String FIVE = "Five replicas";
  static final String TLS = "TLS for peers and clients";
  static final String LIBRARY = "Library, `submitAll` of 128";
  static final String LIBRARY_SINGLE = "Library, `submit`";
  static final String BASE = "SET, 100 B, 3 connections";
  static final String LIBRARY_EDIT = "Library, `submitAll` of 128, with `edit`";
  static final String LARGE = "Values of 1 MiB, 12 in flight";
  private static final String LOCK = "Lua lock and unlock";

  static {
    LOADS.put(BASE, FULL);
    LOADS.put("Values of 10 B", FULL + " --value-size 10");
    LOADS.put("Values of 10 KiB, 256 in flight", "--in-flight 256 --value-size 10kib");
    LOADS.put(LARGE, "--in-flight 12 --value-size 1mib");
    LOADS.put("48 connections", FULL + " --connections 48");
    LOADS.put("1,000 connections, one request each", "--in-flight 1000 --connections 1000");
    LOADS.put("GET", FULL + " --workload get");
    LOADS.put("MULTI/EXEC", FULL + " --workload transaction");
    LOADS.put(LOCK, FULL + " --workload lock");
  }

  /** The scripts in each of the lock workload's operations. */
  private static final int LOCK_SCRIPTS = 2;

  private final Figures figures;

  Survey(Figures figures) {
    this.figures = figures;
  }

  static List<String> names() {
    List<String> names = new ArrayList<>(LOADS.keySet());
    names.add(1, HALF_RATE);
    names.addAll(
        List.of(
            "1 connection",
            slowSyncs(1),
            slowSyncs(10),
            FIVE,
            TLS,
            LIBRARY,
            LIBRARY_EDIT,
            LIBRARY_SINGLE));
    return names;
  }

  private static String slowSyncs(int millis) {
    return "Syncs of " + millis + " ms";
  }

  void measure() throws IOException {
    measureThree();
    figures.put("lock.scripts", LOCK_SCRIPTS * figures.get(LOCK));
    figures.put("disk.mib", RawDisk.mebibytesPerSecond());
    try (Scratch scratch = new Scratch();
        ProcessCluster cluster = scratch.cluster(5).start()) {
      run(FIVE, cluster.servers(), FULL, 14);
    }
    measureTls();
  }

  void measureLibrary() throws IOException {
    figures.put(LIBRARY, LibraryLoad.measure(128, false));
    figures.put(LIBRARY_EDIT, LibraryLoad.measure(128, true));
    figures.put(LIBRARY_SINGLE, LibraryLoad.measure(1, false));
  }

  private void measureThree() throws IOException {
    try (Scratch scratch = new Scratch();
        ProcessCluster cluster = scratch.cluster(3)) {
      List<FaultyDisk> disks = new ArrayList<>();
      for (Server server : cluster.servers()) {
        disks.add(new FaultyDisk(server));
      }
      List<Server> servers = cluster.start().servers();
      run(BASE, servers, FULL, 25);
      run(HALF_RATE, servers, "--rate " + Math.round(figures.get(BASE) / 2), 10);
      run("1 connection", servers.subList(0, 1), FULL, 2);
      for (String name : LOADS.keySet().stream().skip(1).toList()) {
        run(name, servers, Objects.requireNonNull(LOADS.get(name)), name.equals(LOCK) ? 15 : 3);
      }
      for (int millis : new int[] {1, 10}) {
        for (FaultyDisk disk : disks) {
          disk.slowDown(Duration.ofMillis(millis));
        }
        run(slowSyncs(millis), servers, FULL, 2);
      }
    }
  }

  private void measureTls() throws IOException {
    try (Scratch scratch = new Scratch();
        ProcessCluster cluster = scratch.cluster(3)) {
      String certs = scratch.directory().resolve("certs").toString();
      cluster.curia("certs", "--dir", certs, "a=127.0.0.1", "b=127.0.0.1", "c=127.0.0.1");
      String authority = certs + "/ca.pem";
      for (Server server : cluster.servers()) {
        String own = certs + "/" + server.name();
        server.flags(
            "--tls-ca", authority, "--tls-cert", own + "/cert.pem", "--tls-key", own + "/key.pem");
        server.start();
      }
      String first = cluster.server(0).address();
      Curia.patiently("a healthy cluster")
          .until(() ->
              cluster.curia("status", "--server", first, "--tls-ca", authority).status() == 0);
      run(TLS, cluster.servers(), FULL + " --tls-ca " + authority, 14);
    }
  }

  private void run(String name, List<Server> servers, String options, int warmUpSeconds)
      throws IOException {
    Bench.Row row = Bench.run(servers, options + " --seconds 3 --warm-up " + warmUpSeconds).total();
    figures.put(name, row.perSecond());
    figures.put(name + ".p50", row.p50Millis());
    figures.put(name + ".p99", row.p99Millis());
    figures.put(name + ".p999", row.p999Millis());
  }
}
