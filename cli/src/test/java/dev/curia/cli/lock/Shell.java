package dev.curia.cli.lock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.curia.cli.Main;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** Starts real processes in a directory, and ends those that are left. */
final class Shell implements AutoCloseable {
  private static final Duration PATIENCE =
      Duration.ofSeconds(Long.getLong("curia.patienceSeconds", 120));

  /** A process, and the file that takes both its outputs. */
  record Job(Process process, Path log) {
    String output() throws IOException {
      return Files.readString(log);
    }

    Job awaitOutput(String text) {
      until(() -> output().contains(text));
      return this;
    }

    /** The JVM that holds the lock. */
    ProcessHandle holder() {
      return javaUnder(process.toHandle());
    }

    ProcessHandle guard() {
      return javaUnder(holder());
    }

    private static ProcessHandle javaUnder(ProcessHandle parent) {
      return parent
          .children()
          .filter(child -> child.info().command().orElse("").endsWith("/java"))
          .findAny()
          .orElseThrow();
    }

    int status() throws InterruptedException {
      assertThat(process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
      return process.exitValue();
    }

    /** Returns the output of a job that must end with this status. */
    String expect(int status) throws IOException, InterruptedException {
      int actual = status();
      assertThat(actual).as(output()).isEqualTo(status);
      return output();
    }
  }

  private final Path directory;
  private final List<Job> jobs = new ArrayList<>();

  Shell(Path directory) {
    this.directory = directory;
  }

  static void until(Callable<Boolean> condition) {
    await().atMost(PATIENCE).pollInterval(Duration.ofMillis(10)).until(condition);
  }

  /** The words that run {@code curia lock} from the classes under test. */
  static List<String> curiaLock() {
    return List.of(
        "bash",
        Path.of("src/main/lib/lock.bash").toAbsolutePath().toString(),
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-XX:-UsePerfData",
        "-XX:+UseSerialGC",
        "-XX:TieredStopAtLevel=1",
        "-cp",
        System.getProperty("java.class.path"),
        Main.class.getName(),
        "lock");
  }

  Job lock(List<String> disks, String... arguments) throws IOException {
    List<String> words = new ArrayList<>(curiaLock());
    words.addAll(List.of(arguments));
    return start(String.join(",", disks), words);
  }

  /** Runs a script in which "$@" is {@code curia lock}, in a session of its own. */
  Job script(List<String> disks, String script) throws IOException {
    List<String> words =
        new ArrayList<>(List.of("env", "--default-signal", "setsid", "bash", "-c", script, "bash"));
    words.addAll(curiaLock());
    return start(String.join(",", disks), words);
  }

  Job start(String... words) throws IOException {
    return start("", List.of(words));
  }

  Job start(String disks, List<String> words) throws IOException {
    Path log = Files.createTempFile(directory, "job", ".log");
    ProcessBuilder builder = new ProcessBuilder(words).directory(directory.toFile());
    builder.environment().keySet().removeIf(name -> name.startsWith("AWS_"));
    builder.environment().put("AWS_ACCESS_KEY_ID", Seaweed.KEY);
    builder.environment().put("AWS_SECRET_ACCESS_KEY", Seaweed.KEY);
    builder.environment().put("CURIA_DISKS", disks);
    builder.redirectErrorStream(true).redirectOutput(log.toFile());
    jobs.add(new Job(builder.start(), log));
    return jobs.get(jobs.size() - 1);
  }

  void signal(String name, ProcessHandle process) throws IOException, InterruptedException {
    if (process.isAlive()) {
      start("sh", "-c", "kill -s " + name + " " + process.pid()).status();
    }
  }

  @Override
  public void close() {
    for (Job job : jobs) {
      job.process.descendants().forEach(ProcessHandle::destroyForcibly);
      job.process.destroyForcibly().onExit().join();
    }
  }
}
