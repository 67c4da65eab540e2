package dev.curia.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class ReplicationExamplesTest {
  @TempDir Path root;
  final List<Process> processes = new ArrayList<>();

  @AfterEach
  void stop() {
    processes.forEach(process -> process.destroyForcibly().onExit().join());
  }

  @Test
  void theCounterRunsAsThreeProcesses() throws Exception {
    String members = members("a", "b", "c");
    for (String name : List.of("a", "b", "c")) {
      start(Counter.class, name, members);
    }
    for (int count = 1; count <= 6; count++) {
      Process process = processes.get(count % 3);
      process.outputWriter(UTF_8).append("hits\n").flush();
      assertThat(process.inputReader(UTF_8).readLine()).isEqualTo("hits " + count);
    }
    for (Process process : processes) {
      process.outputWriter(UTF_8).close();
      assertThat(process.waitFor()).isZero();
    }
  }

  @Test
  void theBankPaysOnceHoweverOftenItRuns() throws Exception {
    for (int run = 0; run < 2; run++) {
      Process bank = start(Bank.class, "a", "a=127.0.0.1:0");
      assertThat(bank.inputReader(UTF_8).readLine()).isEqualTo("900 0");
      assertThat(bank.waitFor()).isZero();
    }
  }

  @Test
  void theCounterFitsInFortyLines() throws IOException {
    assertThat(Files.readAllLines(source("Counter"))).hasSizeLessThan(40);
  }

  @Test
  void theManualQuotesTheExamples() throws IOException {
    String examples =
        squeezed(
            Files.readString(source("Counter")) + Files.readString(source("Bank")) + scheduler());
    String manual = Files.readString(Path.of("..", "docs", "embedding.md"));
    assertThat(Pattern.compile("(?s)```java\n(.*?)```").matcher(manual).results())
        .isNotEmpty()
        .allSatisfy(block -> assertThat(examples).contains(squeezed(block.group(1))));
  }

  @Test
  void theSchedulerAndItsTestFitIn150Lines() throws IOException {
    assertThat(scheduler().lines()).hasSizeLessThan(150);
  }

  private static String scheduler() throws IOException {
    return Files.readString(source("Scheduler"))
        + Files.readString(Path.of("src/test/java/dev/curia/examples/SchedulerTest.java"));
  }

  private static String squeezed(String code) {
    return code.replaceAll("\\s+", " ").strip();
  }

  private static Path source(String name) {
    return Path.of("src/main/java/dev/curia/examples", name + ".java");
  }

  private Process start(Class<?> main, String name, String members) throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String classPath = System.getProperty("java.class.path");
    Process process =
        new ProcessBuilder(java, "-cp", classPath, main.getName(), name, members, root + "/" + name)
            .redirectError(root.resolve(name + ".log").toFile())
            .start();
    processes.add(process);
    return process;
  }

  private static String members(String... names) throws IOException {
    StringJoiner members = new StringJoiner(",");
    List<ServerSocket> held = new ArrayList<>();
    for (String name : names) {
      ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
      held.add(free);
      members.add(name + "=127.0.0.1:" + free.getLocalPort());
    }
    for (ServerSocket socket : held) {
      socket.close();
    }
    return members.toString();
  }
}
