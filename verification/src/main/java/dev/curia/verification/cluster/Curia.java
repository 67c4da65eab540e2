package dev.curia.verification.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.awaitility.core.ConditionFactory;

/** One run of the {@code curia} command, in a JVM of its own. */
public final class Curia implements AutoCloseable {
  /** The longest wait for anything that should take a moment; test machines can be very busy. */
  public static final Duration PATIENCE =
      Duration.ofSeconds(Long.getLong("curia.patienceSeconds", 90));

  /** Small and quick to start, since tests run many at once. */
  static final List<String> LIGHT_JVM =
      List.of("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");

  private static final Set<Process> RUNNING = ConcurrentHashMap.newKeySet();

  static {
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> RUNNING.forEach(Process::destroyForcibly)));
  }

  private final Process process;
  private final Path log;
  private final long logStart;

  /**
   * How a command ended.
   *
   * @param output its standard output and error together
   */
  public record Result(int status, String output) {}

  Curia(List<String> program, Map<String, String> environment, List<String> arguments, Path log) {
    List<String> command = new ArrayList<>(program);
    command.addAll(arguments);
    var builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().putAll(environment);
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));

    this.log = log;
    this.logStart = log.toFile().length();
    try {
      process = builder.redirectOutput(Redirect.appendTo(log.toFile())).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    RUNNING.add(process);
  }

  /**
   * The command in a JVM with these options. Once the code is packaged it goes through the
   * launcher, whose class-data archive halves the cost of a start.
   */
  static List<String> inJvm(List<String> jvmOptions) {
    if (isPackaged()) {
      return through(packagedLauncher(), jvmOptions);
    }
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:-UsePerfData", "-XX:+ExitOnOutOfMemoryError"));
    command.addAll(jvmOptions);
    command.add("dev.curia.cli.Main");
    return command;
  }

  static List<String> through(Path launcher, List<String> jvmOptions) {
    return List.of("env", "CURIA_JAVA_OPTS=" + String.join(" ", jvmOptions), "" + launcher);
  }

  private static boolean isPackaged() {
    return System.getProperty("java.class.path").contains("cli/target/curia.jar");
  }

  private static Path packagedLauncher() {
    return Path.of(System.getProperty("curia.root"), "cli/target/bin/curia");
  }

  /** The command as users run it, with the launcher's own JVM options. */
  static List<String> launcher() {
    // That of the checkout may build the jars again, under the processes that run them.
    return List.of(
        ""
            + (isPackaged()
                ? packagedLauncher()
                : Path.of(System.getProperty("curia.root"), "curia")));
  }

  /** Like {@link #start}, through the launcher. */
  public static Curia launch(Path log, List<String> arguments) {
    return new Curia(launcher(), Map.of(), arguments, log);
  }

  /** Starts the command, with its output added to the file. */
  public static Curia start(Path log, String... arguments) {
    return new Curia(inJvm(LIGHT_JVM), Map.of(), List.of(arguments), log);
  }

  /** Waits for a condition, with {@link #PATIENCE}. */
  public static ConditionFactory patiently(String what) {
    return await(what)
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20))
        .pollInSameThread()
        .dontCatchUncaughtExceptions();
  }

  /** The process id. */
  public long pid() {
    return process.pid();
  }

  /** Whether the process exists, frozen or not. */
  public boolean isAlive() {
    return process.isAlive();
  }

  /** What it has printed so far. */
  public String output() {
    try (var in = Files.newInputStream(log)) {
      in.skipNBytes(logStart);
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sends a signal, named as for {@code kill -s}. */
  public void signal(String name) {
    // The id of a process that has ended may be another's by now.
    if (!isAlive()) {
      return;
    }
    try {
      new ProcessBuilder("sh", "-c", "kill -s " + name + " " + pid()).start().onExit().join();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Waits until it has ended. */
  public Result awaitExit() {
    patiently("the end of the process that writes " + log).until(() -> !process.isAlive());
    RUNNING.remove(process);
    return new Result(process.exitValue(), output());
  }

  /** Ends it as {@code kill -9} does. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
    RUNNING.remove(process);
  }
}
