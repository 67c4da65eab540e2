package dev.curia.verification.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curia.verification.cluster.Curia;
import dev.curia.verification.cluster.Nemesis;
import dev.curia.verification.cluster.ProcessCluster;
import dev.curia.verification.cluster.Server;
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

/** A long run under faults. The first replica is never killed, so that a leak would show in it. */
@Command(
    name = "soak",
    mixinStandardHelpOptions = true,
    showDefaultValues = true,
    description =
        "Runs three replicas under load and faults. Fails if a history is not strictly"
            + " serializable, a replica exits, their digests differ, or memory or disk use grows.")
public final class Soak implements Callable<Integer> {
  private static final Duration ROUND = Duration.ofSeconds(30);
  private static final int DIGESTS_DIFFER = 2;

  /** Use rises and falls with each checkpoint, so only the peaks of long stretches compare. */
  private static final double ALLOWED_GROWTH = 1.5;

  @Option(names = "--minutes", description = "How long to run. Disk use needs a few to level off.")
  private int minutes = 15;

  @Option(names = "--etcd", description = "Use etcd's API.")
  private boolean isEtcd;

  @Option(
      names = "--rate",
      description = "Writes a second, on average. Default: 15,000, or with --etcd 2,500.",
      showDefaultValue = CommandLine.Help.Visibility.NEVER)
  private int rate;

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
      (isEtcd ? cluster.etcd() : cluster).jvmOptions("-Xmx512m", "-XX:+UseParallelGC").start();
      Traffic traffic = isEtcd ? new EtcdTraffic(cluster) : new RedisTraffic(cluster);
      for (Server server : cluster.servers()) {
        Thread.ofPlatform().daemon().start(() -> overwriteKeys(traffic, server));
      }
      List<Usage> usages = runRounds(cluster, traffic);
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

  private List<Usage> runRounds(ProcessCluster cluster, Traffic traffic) throws IOException {
    Server survivor = cluster.server(0);
    var nemesis =
        new Nemesis(cluster, List.of(Nemesis.Fault.values()), cluster.othersThan(survivor), seed);
    List<Usage> usages = new ArrayList<>();
    long transactions = 0;
    Instant start = Instant.now();
    System.out.println("seconds  transactions      writes  heap MiB  resident MiB  disk MiB");
    while (Duration.between(start, Instant.now()).toMinutes() < minutes) {
      Instant end = Instant.now().plus(ROUND);
      transactions += traffic.round(() -> strikeBefore(end, nemesis));
      compareDigests(cluster);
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
    System.out.println(
        "Every history was strictly serializable, and all digests were equal. Faults: "
            + nemesis.counts());
    return usages;
  }

  private static boolean strikeBefore(Instant end, Nemesis nemesis) {
    boolean isDue = Instant.now().isBefore(end);
    if (isDue) {
      nemesis.strike(2);
    }
    return isDue;
  }

  /**
   * A replica that an earlier audit found to differ has been rebuilt, and has kept its old files.
   */
  private static void compareDigests(ProcessCluster cluster) throws IOException {
    Curia.Result result =
        Curia.patiently("a digest of each replica")
            .until(
                () -> cluster.curia("verify", "--server", cluster.server(0).address()),
                it -> it.status() == 0 || it.status() == DIGESTS_DIFFER);
    for (Server server : cluster.servers()) {
      if (result.status() != 0 || Files.exists(server.data().resolve("set-aside"))) {
        throw new IOException(
            "the replicas differ, or did; see " + cluster.directory() + "\n" + result.output());
      }
    }
  }

  /**
   * The bulk of the load, which keeps the checkpoints coming. It makes up for the time that faults
   * take.
   */
  private void overwriteKeys(Traffic traffic, Server server) {
    double perSecond = rate > 0 ? rate : isEtcd ? 2_500 : 15_000;
    for (long start = System.nanoTime(); ; ) {
      boolean isBehind = writes.get() < perSecond * (System.nanoTime() - start) / 1e9;
      long written = isBehind ? traffic.burst(server, writes.get()) : 0;
      writes.addAndGet(written);
      if (written == 0) {
        LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
      }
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
