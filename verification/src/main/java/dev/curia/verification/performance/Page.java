package dev.curia.verification.performance;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes the figures into the page, between its markers. */
final class Page {
  private static final Map<String, String> PEERS =
      Map.of("aeron", "Aeron Cluster", "jraft", "SOFAJRaft");
  private final Figures figures;

  Page(Figures figures) {
    this.figures = figures;
  }

  void write(Path page) throws IOException {
    String text = Files.readString(page);
    text = replace(text, "targets", targets());
    text = replace(text, "survey", survey());
    text = replace(text, "sites", sites());
    text = replace(text, "faults", faults());
    text = replace(text, "cores", cores());

    text = replace(text, "data", data());
    Files.writeString(page, text);
  }

  private static String replace(String text, String marker, List<String> rows) {
    // The part that measures this table was not run.
    if (rows.stream().skip(1).allMatch(row -> row.contains("| -"))) {
      return text;
    }
    int start = text.indexOf('\n', text.indexOf("<!-- " + marker + " -->")) + 1;
    StringBuilder table = new StringBuilder();
    for (String row : rows) {
      table.append("| ").append(row).append(" |\n");
      if (row.equals(rows.get(0))) {
        table.append("|---".repeat(row.split("\\|", -1).length)).append("|\n");
      }
    }
    return text.substring(0, start) + table + text.substring(text.indexOf("<!-- end -->", start));
  }

  private List<String> targets() {
    String quickest = figures.get("jraft.w1.ms") < figures.get("aeron.w1.ms") ? "jraft" : "aeron";
    boolean batchingWins =
        figures.get("jraft.R1024")
            > Math.max(figures.get("jraft.r1024"), figures.get("aeron.r1024"));
    return List.of(
        "Work | Curia | Compared with | Ratio | Aim",
        rate("1,024 writes in flight", "w1024", "W1024", "2×"),
        rate("64 writes", "w64", "W64", "2×"),
        rate("1,024 linearizable reads", "r1024", batchingWins ? "R1024" : "r1024", "2×"),
        "One write, median | %s ms | %s, %s ms | %s as fast | 1.5×"
            .formatted(
                text("curia.w1.ms"),
                PEERS.get(quickest),
                text(quickest + ".w1.ms"),
                figures.ratio(quickest + ".w1.ms", "curia.w1.ms")),
        rate("Syncs of 1 ms, 1,024 writes", "slow.w1024", "slow.W1024", "2×"),
        rate("Syncs of 1 ms, 64 writes", "slow.w64", "slow.W64", "1.25×"),
        beside(
            "256 connections, one write each",
            "curia.pool.w256",
            "Valkey",
            "valkey.pool.w256",
            "1.25×"),
        beside(
            "256 connections, one read each",
            "curia.pool.r256",
            "Valkey",
            "valkey.pool.r256",
            "1×"),
        "Open loop at half the peak rate, p99 | "
            + text(Survey.HALF_RATE + ".p99")
            + " ms | | | 5 ms",
        beside("The lock scripts", "lock.scripts", "SET", Survey.BASE, "0.7×"),
        beside("The library, with `put`", Survey.LIBRARY, "`edit`", Survey.LIBRARY_EDIT, "0.8×"),
        beside(
            "Values of 1 MiB",
            Survey.LARGE,
            "The disk, for each of three writers",
            "disk.mib",
            "0.5×"),
        "An idle replica | %s%% of a core, %s MiB | | | 1%%"
            .formatted(text("idle.cpu"), text("idle.memory")));
  }

  private List<String> faults() {
    return List.of(
        "Event | Curia | etcd, for its leader",
        "Longest pause, a replica killed | %s ms | %s ms"
            .formatted(text("pause.kill"), text("etcd.KILL")),
        "A replica frozen | %s ms | %s ms".formatted(text("pause.freeze"), text("etcd.STOP")),
        "A replica stopped by SIGTERM | " + text("pause.stop") + " ms |",
        "One replica's syncs take 3 s | " + text("pause.disk") + " ms |",
        "The rate with one replica of three dead | "
            + figures.ratio("one.dead", "three.alive")
            + " |",
        "Start of three replicas to the first write | " + text("start") + " s |");
  }

  private List<String> sites() {
    List<String> rows =
        new ArrayList<>(List.of("Work | Mean at each site, ms | Mean | The best leader's"));
    for (int percent : Sites.CONFLICT_PERCENTS) {
      rows.add(site("Three sites, " + percent + "% of writes on one key", 3, "" + percent, 107));
    }
    rows.add(site("Three sites, reads", 3, "read", 107));
    for (int percent : Sites.CONFLICT_PERCENTS) {
      rows.add(site("Five sites, " + percent + "% of writes on one key", 5, "" + percent, 175));
    }
    return rows;
  }

  private String site(String work, int size, String load, int leaderMillis) {
    String prefix = "sites." + size + "." + load + ".";
    String each =
        IntStream.range(0, size)
            .mapToObj(site -> text(prefix + site))
            .collect(Collectors.joining(", "));
    return "%s | %s | %s | %d".formatted(work, each, text(prefix + "mean"), leaderMillis);
  }

  private List<String> cores() {
    List<String> rows =
        new ArrayList<>(
            List.of(
                "Load | Per second | Replica's thread | Each I/O thread | Sync thread | Projected ceiling"));
    for (String load : Cores.LOADS.keySet()) {
      String name = "cores." + load;
      rows.add(
          "%s | %s | %s%% | %s%% | %s%% | %s"
              .formatted(
                  load,
                  text(name),
                  text(name + ".loop"),
                  text(name + ".io"),
                  text(name + ".sync"),
                  text(name + ".ceiling")));
    }
    return rows;
  }

  private String rate(String work, String step, String peersStep, String aim) {
    String best =
        figures.get("aeron." + peersStep) > figures.get("jraft." + peersStep) ? "aeron" : "jraft";
    String peer = PEERS.get(best) + (peersStep.matches(".*[WR].*") ? " batched by hand" : "");
    return beside(work, "curia." + step, peer, best + "." + peersStep, aim);
  }

  private String beside(String work, String name, String other, String base, String aim) {
    return "%s | %s/s | %s, %s/s | %s | %s"
        .formatted(work, text(name), other, text(base), figures.ratio(name, base), aim);
  }

  private List<String> survey() {
    List<String> rows = new ArrayList<>(List.of("Load | Per second | Median, ms | p99 | p99.9"));
    for (String name : Survey.names()) {
      rows.add(
          String.join(
              " | ",
              name,
              text(name),
              text(name + ".p50"),
              text(name + ".p99"),
              text(name + ".p999")));
    }
    return rows;
  }

  private List<String> data() {
    return List.of(
        "Measure | Small | Ten times as much",
        pair(
            "Disk after 2 and 20 million writes to 50,000 keys, peak MiB",
            "growth.2.disk",
            "growth.20.disk"),
        pair("Resident memory then, MiB", "growth.2.memory", "growth.20.memory"),
        pair(
            "Worst write during a checkpoint of 100 MiB and 1 GiB, ms",
            "data.100.pause",
            "data.1024.pause"),
        pair("Restart with that data, s", "data.100.restart", "data.1024.restart"),
        pair("Rebuilding a blank replica, s", "data.100.rebuild", "data.1024.rebuild"),
        pair(
            "ZADD a second, on one sorted set of 100,000 and a million",
            "set.100000",
            "set.1000000"),
        pair(
            "Worst write during a checkpoint of that set, ms",
            "set.100000.pause",
            "set.1000000.pause"));
  }

  private String pair(String measure, String small, String large) {
    return measure + " | " + text(small) + " | " + text(large);
  }

  private String text(String name) {
    return figures.text(name);
  }
}
