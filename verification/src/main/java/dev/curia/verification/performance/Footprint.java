package dev.curia.verification.performance;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curia.verification.cluster.Curia;
import dev.curia.verification.cluster.ProcessCluster;
import dev.curia.verification.cluster.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;

/** What a replica costs to start, to keep, and to fill with data. */
final class Footprint {
  private static final int IDLE_SECONDS = 10;
  private static final int VALUE_BYTES = 1024;
  private static final int PIPELINE = 1000;

  private Footprint() {}

  static void measureIdle(Figures figures) throws IOException, InterruptedException {
    List<Double> starts = new ArrayList<>();
    for (int run = 0; run < 3; run++) {
      try (Scratch scratch = new Scratch();
          ProcessCluster cluster = scratch.cluster(3)) {
        long start = System.nanoTime();
        cluster.servers().forEach(Server::start);
        Server first = cluster.server(0);
        first.eventually(client -> client.set("first", "write"));
        starts.add(secondsSince(start));
        if (run == 0) {
          Thread.sleep(2 * IDLE_SECONDS * 1000);
          Duration before = cpu(first);
          Thread.sleep(IDLE_SECONDS * 1000);
          figures.put("idle.cpu", cpu(first).minus(before).toMillis() / 10.0 / IDLE_SECONDS);
          figures.put("idle.memory", residentMebibytes(first));
        }
      }
    }
    figures.put("start", Figures.median(starts));
  }

  /** Disk and memory must follow the data, not the number of writes. */
  static void measureGrowth(Figures figures) throws IOException {
    try (Scratch scratch = new Scratch();
        ProcessCluster cluster = scratch.cluster(3).start()) {
      long written = 0;
      for (int millions : new int[] {2, 20}) {
        long peak = 0;
        for (; written < millions * 1_000_000L; written += 500_000) {
          write(cluster.server(0), 500_000, 50_000, 100);
          peak = Math.max(peak, cluster.server(1).diskBytes());
        }
        figures.put("growth." + millions + ".disk", peak / 1048576.0);
        figures.put("growth." + millions + ".memory", residentMebibytes(cluster.server(1)));
      }
    }
  }

  static void measureData(Figures figures, int mebibytes) throws IOException {
    String name = "data." + mebibytes;
    try (Scratch scratch = new Scratch();
        ProcessCluster cluster = scratch.cluster(3).start()) {
      int keys = mebibytes * (1048576 / VALUE_BYTES);
      write(cluster.server(0), keys, keys, VALUE_BYTES);
      Server last = cluster.server(2);
      figures.put(name + ".pause", worstMillisDuringCheckpoint(cluster, last));

      long start = System.nanoTime();
      last.kill().start().eventually(client -> client.get("key0"));
      figures.put(name + ".restart", secondsSince(start));

      last.wipe();
      start = System.nanoTime();
      last.start().eventually(client -> client.get("key0"));
      figures.put(name + ".rebuild", secondsSince(start));
    }
  }

  /** One sorted set, which a checkpoint must copy in pieces. */
  static void measureCollection(Figures figures) throws IOException {
    try (Scratch scratch = new Scratch();
        ProcessCluster cluster = scratch.cluster(3).start()) {
      for (int size : new int[] {100_000, 1_000_000}) {
        score(cluster.server(0), Math.max(size, 500_000), size);
        long start = System.nanoTime();
        score(cluster.server(0), 300_000, size);
        figures.put("set." + size, 300_000 / secondsSince(start));
        figures.put(
            "set." + size + ".pause", worstMillisDuringCheckpoint(cluster, cluster.server(2)));
      }
    }
  }

  private static void score(Server server, int count, int members) {
    Random random = new Random(count);
    pipeline(
        server,
        count,
        (pipeline, index) -> pipeline.zadd("set", random.nextDouble(), "member" + index % members));
  }

  /** A backup makes its replica write a checkpoint, while one client writes there without pause. */
  private static double worstMillisDuringCheckpoint(ProcessCluster cluster, Server server) {
    String file = cluster.directory().resolve("backup").toString();
    List<String> arguments = List.of("backup", "--server", server.address(), file);
    long worstNanos = 0;
    try (var client = server.connect()) {
      IntStream.range(0, 10_000).forEach(warm -> client.incr("probe"));
      Curia backup = Curia.launch(cluster.directory().resolve("backup.log"), arguments);
      while (backup.isAlive()) {
        long start = System.nanoTime();
        client.incr("probe");
        worstNanos = Math.max(worstNanos, System.nanoTime() - start);
      }
      if (backup.awaitExit().status() != 0) {
        throw new IllegalStateException(backup.output());
      }
    }
    return worstNanos / 1e6;
  }

  private static void write(Server server, int count, int keys, int valueBytes) {
    byte[] value = new byte[valueBytes];
    pipeline(
        server,
        count,
        (pipeline, index) -> pipeline.set(("key" + index % keys).getBytes(UTF_8), value));
  }

  private static void pipeline(
      Server server, int count, BiFunction<Pipeline, Integer, Response<?>> command) {
    try (var client = server.connect()) {
      Pipeline pipeline = client.pipelined();
      for (int index = 0; index < count; index++) {
        Response<?> reply = command.apply(pipeline, index);
        if (index % PIPELINE == PIPELINE - 1 || index == count - 1) {
          pipeline.sync();
          Objects.requireNonNull(reply.get());
        }
      }
    }
  }

  private static double secondsSince(long nanos) {
    return (System.nanoTime() - nanos) / 1e9;
  }

  private static Duration cpu(Server server) {
    return ProcessHandle.of(server.process().pid())
        .orElseThrow()
        .info()
        .totalCpuDuration()
        .orElseThrow();
  }

  private static double residentMebibytes(Server server) throws IOException {
    String status = Files.readString(Path.of("/proc/" + server.process().pid() + "/status"));
    return Long.parseLong(status.replaceFirst("(?s).*VmRSS:\\s*(\\d+).*", "$1")) / 1024.0;
  }
}
