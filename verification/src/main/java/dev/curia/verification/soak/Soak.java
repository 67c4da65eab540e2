package dev.curia.verification.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curia.verification.history.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.exceptions.JedisException;

/** A long run under faults. The first replica is never killed, so that a leak would show in it. */
@Command(
    name = "soak",
    mixinStandardHelpOptions = true,
    showDefaultValues = true,
    description =
        "Runs three replicas under load and faults. Fails if a history is not strictly"
            + " serializable, a replica exits, or memory or disk use grows.")
public final class Soak implements Callable<Integer> {
  private static final Duration ROUND = Duration.ofSeconds(30);
  private static final int KEYS = 50_000;
  private static final int WRITES_PER_BURST = 500;
  private static final String VALUE = "v".repeat(256);

  /** Use rises and falls with each checkpoint, so only the peaks of long stretches compare. */
  private static final double ALLOWED_GROWTH = 1.5;

  @Option(names = "--minutes", description = "How long to run. Disk use needs a few to level off.")
  private int minutes = 30;

  @Option(names = "--seed", description = "Chooses the faults.")
  private long seed = 1;

  private final AtomicLong writes = new AtomicLong();

  private record Usage(long heapMiB, long residentMiB, long diskMiB) {}

  /** Exits with 0 if all went well. */
  public static void main(String[] args) {
    System.exit(new CommandLine(new Soak()).execute(args));
  }

  @Override
  public Integer call() throws IOException {
    Path directory = Files.createTempDirectory("curia-soak");
    System.out.println("Data and logs: " + directory);
    try (var cluster = new ProcessCluster(directory, 3).proxied()) {
      cluster.jvmOptions("-Xmx512m", "-XX:+UseParallelGC").start();
      Thread writer = new Thread(() -> overwriteKeys(List.copyOf(cluster.servers())), "writer");
      writer.setDaemon(true);
      writer.start();
      List<Usage> usages = runRounds(cluster);
      boolean flat =
          List.of(
                  isFlat("live heap", usages, Usage::heapMiB),
                  isFlat("resident memory", usages, Usage::residentMiB),
                  isFlat("disk", usages, Usage::diskMiB))
              .stream()
              .allMatch(Boolean::booleanValue);
      cluster.servers().forEach(Server::wipe);
      return flat ? 0 : 1;
    }
  }

  private List<Usage> runRounds(ProcessCluster cluster) throws IOException {
    Server survivor = cluster.server(0);
    var nemesis =
        new Nemesis(cluster, List.of(Nemesis.Fault.values()), cluster.othersThan(survivor), seed);
    List<Usage> usages = new ArrayList<>();
    long transactions = 0;
    Instant start = Instant.now();
    System.out.println("seconds  transactions      writes  heap MiB  resident MiB  disk MiB");
    while (Duration.between(start, Instant.now()).toMinutes() < minutes) {
      transactions += runRound(cluster, nemesis);
      Usage usage = measure(survivor);
      usages.add(usage);
      System.out.printf(
          "%7d  %12d  %10d  %8d  %12d  %8d%n",
          Duration.between(start, Instant.now()).toSeconds(),
          transactions,
          writes.get(),
          usage.heapMiB,
          usage.residentMiB,
          usage.diskMiB);
    }
    System.out.println("Every history was strictly serializable. Faults: " + nemesis.counts());
    return usages;
  }

  private static int runRound(ProcessCluster cluster, Nemesis nemesis) {
    try (var workload = new Workload(cluster, 6, Duration.ofMillis(20))) {
      for (Instant end = Instant.now().plus(ROUND); Instant.now().isBefore(end); ) {
        nemesis.strike(2);
        workload.awaitProgress(500);
      }
      workload.verify();
      cluster.server(0).eventually(jedis -> jedis.del(workload.keys().toArray(String[]::new)));
      return workload.history().count(Outcome.OK);
    }
  }

  /** The bulk of the load, which keeps the checkpoints coming. */
  private void overwriteKeys(List<Server> servers) {
    for (int burst = 0; ; burst++) {
      try (var jedis = servers.get(burst % servers.size()).connect();
          Pipeline pipeline = jedis.pipelined()) {
        for (int i = 0; i < WRITES_PER_BURST; i++) {
          pipeline.set("key:" + (writes.get() + i) % KEYS, VALUE);
        }
        writes.addAndGet(pipeline.syncAndReturnAll().stream().filter("OK"::equals).count());
      } catch (JedisException expected) {
        // That replica is down.
      }
      LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
    }
  }

  private static Usage measure(Server server) throws IOException {
    String pid = Long.toString(server.process().pid());
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    return new Usage(
        printed("Total +\\d+ +(\\d+)", jcmd, pid, "GC.class_histogram") >> 20,
        printed("(\\d+)", "ps", "-o", "rss=", "-p", pid) >> 10,
        server.diskBytes() >> 20);
  }

  private static long printed(String pattern, String... command) throws IOException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    var matcher = Pattern.compile(pattern).matcher(output);
    if (!matcher.find()) {
      throw new IOException(command[0] + " printed " + output);
    }
    return Long.parseLong(matcher.group(1));
  }

  private static boolean isFlat(String what, List<Usage> usages, ToLongFunction<Usage> mebibytes) {
    int third = Math.max(1, usages.size() / 3);
    long early = usages.stream().limit(third).mapToLong(mebibytes).max().orElseThrow();
    long late =
        usages.stream().skip(usages.size() - third).mapToLong(mebibytes).max().orElseThrow();
    boolean flat = late <= early * ALLOWED_GROWTH;
    System.out.printf(
        "Peak %s: %d MiB in the first third, %d MiB in the last%s%n",
        what, early, late, flat ? "" : ": GROWING");
    return flat;
  }
}
