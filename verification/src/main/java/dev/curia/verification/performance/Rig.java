package dev.curia.verification.performance;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs Curia and its peers from the load generator of {@code benchmarks/}, the same for all. */
final class Rig {
  private final Path rig;
  private final Figures figures;

  Rig(Path rig, Figures figures) {
    this.rig = rig;
    this.figures = figures;
  }

  void measure() throws IOException {
    String warmUp = "warm:w:64:20 warm:w:1024:10";
    String batchedWarmUp = warmUp.replace(":w:", ":W:");
    bench("curia", "curia", warmUp, "w:1024 w:64 w:1 r:1024");
    bench("curia.slow", "curia --sync-ms 1", warmUp, "w:1024 w:64");
    for (String peer : List.of("aeron", "jraft")) {
      String reads = peer.equals("jraft") ? "r:1024 R:1024" : "r:1024";
      bench(peer, peer, batchedWarmUp, "W:1024 W:64 w:1 " + reads);
      bench(peer + ".slow", peer + " --sync-ms 1", batchedWarmUp, "W:1024 W:64");
    }
    bench("curia.pool", "curia --connections 256", "warm:w:256:25 warm:r:256:5", "w:256 r:256");
    bench("valkey.pool", "valkey --connections 256", "warm:w:256:1", "w:256 r:256");
    bench("etcd", "etcd", "warm:w:1024:3", "w:1024 w:64 r:1024");
    for (String signal : List.of("KILL", "STOP")) {
      figures.put(
          "etcd." + signal, run("failover etcd " + signal).get(0).get("gap_ms").getAsDouble());
    }
  }

  /** Each step is warmed, and then measured in three windows of 2 s. */
  private void bench(String name, String system, String warmUp, String steps) throws IOException {
    StringBuilder arguments =
        new StringBuilder("bench " + system.split(" ", 2)[0] + " load " + warmUp);
    for (String step : steps.split(" ", -1)) {
      arguments.append(" warm:" + step + ":2" + (" m:" + step + ":2").repeat(3));
    }
    Map<String, List<JsonObject>> windows = new LinkedHashMap<>();
    for (JsonObject line : run(arguments + system.replaceFirst("^\\w+", ""))) {
      if (line.get("label").getAsString().equals("m")) {
        if (line.get("errors").getAsLong() > 0) {
          throw new IllegalStateException("operations failed: " + line);
        }
        String step = name + "." + line.get("op").getAsString() + line.get("in_flight").getAsInt();
        windows.computeIfAbsent(step, absent -> new ArrayList<>()).add(line);
      }
    }
    for (Map.Entry<String, List<JsonObject>> step : windows.entrySet()) {
      figures.put(step.getKey(), median(step.getValue(), "per_s"));
      figures.put(step.getKey() + ".ms", median(step.getValue(), "p50_ms"));
    }
  }

  private static double median(List<JsonObject> lines, String field) {
    return Figures.median(lines.stream().map(line -> line.get(field).getAsDouble()).toList());
  }

  private List<JsonObject> run(String arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(rig.toString()));
    command.addAll(List.of(arguments.split(" ", -1)));
    Process process =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    List<JsonObject> lines =
        process
            .inputReader(UTF_8)
            .lines()
            .map(line -> new Gson().fromJson(line, JsonObject.class))
            .toList();
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException("the rig failed: " + arguments);
    }
    return lines;
  }
}
