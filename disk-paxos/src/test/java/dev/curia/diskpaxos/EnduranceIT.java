package dev.curia.diskpaxos;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.curia.diskpaxos.table.Registers;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Wears one register out with killed processes: all the locks here share it, and so its seats. */
class EnduranceIT {
  private static final int CONTENDERS = 16;
  private static final int KILLS = Integer.getInteger("curia.kills", 100);
  private static final int ACQUISITIONS_PER_KILL = 10;

  /** Every line has this length, so that the file's size counts them. */
  private static final int LINE_BYTES = 19;

  private static final List<String> NAMES =
      IntStream.iterate(0, i -> i + 1)
          .mapToObj(i -> "lock-" + i)
          .filter(name -> Registers.ofLock(Registers.name(name)) == 0)
          .limit(5)
          .toList();

  /**
   * Takes a number, its lock's name and the disks. It prints that number and each token that it
   * holds.
   */
  static final class Contender {
    public static void main(String[] args) throws IOException, InterruptedException {
      Lock lock =
          DiskStore.open(DiskStore.split(args[2])).lock(args[1]).withTtl(Duration.ofMillis(500));
      while (true) {
        try (Lease lease = lock.acquire()) {
          byte[] line = (args[0] + " " + lease.token() + "\n").getBytes(UTF_8);
          System.out.write(line);
          // A process that was held up may have written late, which its token is there to show.
          if (!lease.isHeld()) {
            line[1] = '-';
            System.out.write(line);
          }
        } catch (NoMajorityException starved) {
          // Sixteen JVMs on few cores can be too slow for this TTL.
        }
      }
    }
  }

  @Test
  @Timeout(1800)
  void aWornStoreGrantsAFreeLockAtOnce(@TempDir Path directory) throws Exception {
    List<String> disks = Disks.init(directory);
    Path grants = Files.createFile(directory.resolve("grants"));
    List<Process> contenders = new ArrayList<>();
    try {
      while (contenders.size() < CONTENDERS) {
        contenders.add(start(disks, contenders.size(), grants));
      }
      Random random = new Random(1);
      for (int kill = 0; kill < KILLS; kill++) {
        long size = Files.size(grants) + ACQUISITIONS_PER_KILL * LINE_BYTES;
        await()
            .atMost(Duration.ofMinutes(2))
            .pollInterval(Duration.ofMillis(5))
            .until(() -> Files.size(grants) >= size);
        // Kills at any point of a call, and not just after a grant.
        TimeUnit.MICROSECONDS.sleep(random.nextInt(3000));
        int victim = random.nextInt(CONTENDERS);
        assertThat(contenders.get(victim).destroyForcibly().waitFor()).isEqualTo(128 + 9);
        contenders.set(victim, start(disks, victim, grants));
      }
    } finally {
      contenders.forEach(contender -> contender.destroyForcibly().onExit().join());
    }
    long lastToken = checkTokensRise(Files.readAllLines(grants));
    System.out.println(
        Files.size(grants) / LINE_BYTES + " grants; " + DiskStore.status(disks).disks());

    // Far too short a timeout to wait for a seat.
    try (DiskStore store = DiskStore.open(disks, Duration.ofSeconds(5));
        Lease lease = store.lock(NAMES.get(4)).acquire()) {
      assertThat(lease.token()).isGreaterThan(lastToken);
    }
    assertThat(Disks.problems(disks)).containsOnly("ok");
  }

  private static long checkTokensRise(List<String> lines) {
    List<String> late =
        lines.stream()
            .filter(line -> line.contains("-"))
            .map(line -> line.replace('-', ' '))
            .toList();
    Map<Character, Long> last = new HashMap<>();
    for (String line : lines) {
      if (!late.contains(line.replace('-', ' '))) {
        long token = Long.parseLong(line.substring(2));
        assertThat(token).isGreaterThan(last.getOrDefault(line.charAt(0), 0L));
        last.put(line.charAt(0), token);
      }
    }
    return last.values().stream().max(Long::compare).orElseThrow();
  }

  private static Process start(List<String> disks, int number, Path grants) throws IOException {
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:-UsePerfData",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-Xmn4m",
            "-cp",
            System.getProperty("java.class.path"),
            Contender.class.getName(),
            "" + number % 4,
            NAMES.get(number % 4),
            String.join(",", disks))
        .redirectOutput(Redirect.appendTo(grants.toFile()))
        .redirectError(Redirect.INHERIT)
        .start();
  }
}
