package dev.curia.verification.performance;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Writes the figures into the page, between its markers. */
final class Page {
  private final Figures figures;

  Page(Figures figures) {
    this.figures = figures;
  }

  void write(Path page) throws IOException {
    String text = Files.readString(page);
    text = replace(text, "targets", targets());
    text = replace(text, "survey", survey());
    text = replace(text, "data", data());
    Files.writeString(page, text);
  }

  private static String replace(String text, String marker, List<String> rows) {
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
    return List.of(
        "Work | Curia | Best peer in the same run | Ratio | Aim",
        rate("1,024 writes in flight", "curia.w1024", "aeron.W1024", "jraft.W1024"),
        rate("64 writes in flight", "curia.w64", "aeron.W64", "jraft.W64"),
        rate("1,024 linearizable reads in flight", "curia.r1024", "aeron.r1024", "jraft.r1024"),
        "1 write in flight, median | %s ms | Aeron Cluster, %s ms | %s | at most 1×"
            .formatted(
                text("curia.w1.ms"),
                text("aeron.w1.ms"),
                figures.ratio("curia.w1.ms", "aeron.w1.ms")),
        own("All replicas writing one key", "curia.hot.w1024", "curia.w1024", "0.8×"),
        own("A million keys, 48 connections", "curia.million.w1024", "curia.w1024", "0.5×"),
        own("One replica of three dead", "one.dead", "three.alive", "0.8×"),
        sites("Three sites, writes", "write", "1.1"),
        sites("Three sites, reads", "read", "1.1"),
        sites("Three sites, 30% of writes on one key", "hot", "1.4"),
        sites("Three sites, 20,000 writes a second", "load", "1.3"),
        pause("Longest pause, a replica killed", "pause.kill", "etcd.KILL", "0.1×, 30 ms"),
        pause("Longest pause, a replica frozen", "pause.freeze", "etcd.STOP", "0.1×"),
        "Longest pause, a replica stopped by SIGTERM | " + text("pause.stop") + " ms | | | none",
        "Longest pause, one replica's syncs take 3 s | " + text("pause.disk") + " ms | | | 120 ms",
        "Start of three replicas to the first write | " + text("start") + " s | | | 1 s",
        "Idle replica | %s MiB, %s%% of a core | | | 110 MiB, 2%%"
            .formatted(text("idle.memory"), text("idle.cpu")));
  }

  private String rate(String work, String curia, String aeron, String jraft) {
    boolean jraftWins = figures.get(jraft) > figures.get(aeron);
    String best = jraftWins ? jraft : aeron;
    return "%s | %s/s | %s%s, %s/s | %s | 2×"
        .formatted(
            work,
            text(curia),
            jraftWins ? "SOFAJRaft" : "Aeron Cluster",
            best.contains(".W") ? " batched by hand" : "",
            text(best),
            figures.ratio(curia, best));
  }

  private String own(String work, String name, String base, String aim) {
    return "%s | %s/s | | %s of its usual rate | %s"
        .formatted(work, text(name), figures.ratio(name, base), aim);
  }

  private String sites(String work, String name, String aim) {
    String prefix = "sites." + name + ".";
    return "%s | %s, %s and %s ms | | %s round trips | %s"
        .formatted(
            work,
            text(prefix + 0),
            text(prefix + 1),
            text(prefix + 2),
            text(prefix + "trips"),
            aim);
  }

  private String pause(String work, String name, String etcd, String aim) {
    return "%s | %s ms | etcd, %s ms | %s | %s"
        .formatted(work, text(name), text(etcd), figures.ratio(name, etcd), aim);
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
