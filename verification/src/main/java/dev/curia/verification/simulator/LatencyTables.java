package dev.curia.verification.simulator;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Markdown tables of simulated latency on long links, beside the best that a leader could do. */
public final class LatencyTables {
  static final List<String> FIVE_SITES =
      List.of("Ireland", "Canada", "California", "São Paulo", "Singapore");

  /** Round trips between AWS regions, in milliseconds. */
  static final int[][] FIVE_ROUND_TRIPS = {
    {0, 72, 136, 181, 176},
    {72, 0, 79, 124, 206},
    {136, 79, 0, 173, 173},
    {181, 124, 173, 0, 321},
    {176, 206, 173, 321, 0}
  };

  static final int[][] THREE_ROUND_TRIPS = {{0, 60, 80}, {60, 0, 130}, {80, 130, 0}};

  private static final int SECONDS = 20;

  private LatencyTables() {}

  /** The round trips between three sites and between five, in milliseconds. */
  public static List<int[][]> layouts() {
    return List.of(THREE_ROUND_TRIPS, FIVE_ROUND_TRIPS);
  }

  static String all() {
    return table(FIVE_SITES, FIVE_ROUND_TRIPS)
        + "\n"
        + table(List.of("A", "B", "C"), THREE_ROUND_TRIPS);
  }

  private static String table(List<String> sites, int[][] roundTrips) {
    StringBuilder out = new StringBuilder();
    out.append("| Conflicts | " + String.join(" | ", sites) + " | Mean | Forwarded |\n");
    out.append("|---|" + "--:|".repeat(sites.size() + 2) + "\n");
    for (int conflicts : List.of(0, 2, 10, 30, 60, 100)) {
      TimedWrites.Result result = TimedWrites.onLongLinks(roundTrips, conflicts).measure(SECONDS);
      String forwarded = String.format(Locale.ROOT, "%.1f%%", result.forwardedPercent());
      out.append(row(conflicts + "%", result.meanMillis(), forwarded));
    }
    int best =
        Collections.min(
            IntStream.range(0, sites.size()).boxed().toList(),
            Comparator.comparingDouble(leader -> mean(withLeader(roundTrips, leader))));
    return out + row("Any, with a leader in " + sites.get(best), withLeader(roundTrips, best), "");
  }

  /** A round trip to the leader, and its own to the nearest majority. Syncs are free. */
  private static List<Double> withLeader(int[][] roundTrips, int leader) {
    int[] sorted = roundTrips[leader].clone();
    Arrays.sort(sorted);
    return Arrays.stream(roundTrips[leader])
        .mapToObj(trip -> (double) trip + sorted[roundTrips.length / 2])
        .toList();
  }

  private static String row(String conflicts, List<Double> millis, String forwarded) {
    List<String> cells = new ArrayList<>(List.of(conflicts));
    millis.forEach(site -> cells.add(Long.toString(Math.round(site))));
    cells.addAll(List.of(Long.toString(Math.round(mean(millis))), forwarded));
    return "| " + String.join(" | ", cells) + " |\n";
  }

  private static double mean(List<Double> values) {
    return values.stream().mapToDouble(value -> value).average().orElseThrow();
  }
}
