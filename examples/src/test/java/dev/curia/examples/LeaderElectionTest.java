package dev.curia.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.base.Text;
import dev.curia.diskpaxos.DiskStore;
import dev.curia.diskpaxos.Lease;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class LeaderElectionTest {
  private static final Path SOURCE =
      Path.of("src/main/java/dev/curia/examples/LeaderElection.java");

  @Test
  void followsAndThenLeadsWithNoOtherLibrary(@TempDir Path directory) throws Exception {
    String disk = directory.resolve("disk").toString();
    DiskStore.init(List.of(disk));
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String classPath =
        String.join(
            File.pathSeparator,
            home(LeaderElection.class),
            home(DiskStore.class),
            home(Text.class));
    try (DiskStore store = DiskStore.open(List.of(disk))) {
      Lease first = store.lock("leader").acquire();
      Process rival =
          new ProcessBuilder(java, "-cp", classPath, LeaderElection.class.getName(), disk)
              .redirectErrorStream(true)
              .start();
      try {
        assertThat(rival.inputReader(UTF_8).readLine()).startsWith("following ");
        first.close();
        String line = rival.inputReader(UTF_8).readLine();
        assertThat(Long.parseLong(line.replace("leading with token ", "")))
            .isGreaterThan(first.token());
      } finally {
        rival.destroyForcibly().waitFor();
      }
    }
  }

  @Test
  void fitsInThirtyLinesAndTheManualQuotesIt() throws Exception {
    String source = Files.readString(SOURCE).replaceAll("\\s+", " ");
    String manual = Files.readString(Path.of("..", "docs", "locks.md"));

    assertThat(Files.readAllLines(SOURCE)).hasSizeLessThan(30);
    assertThat(Pattern.compile("(?s)```java\n(.*?)\n```").matcher(manual).results())
        .isNotEmpty()
        .allSatisfy(block -> assertThat(source).contains(block.group(1).replaceAll("\\s+", " ")));
  }

  private static String home(Class<?> type) throws Exception {
    return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()).toString();
  }
}
