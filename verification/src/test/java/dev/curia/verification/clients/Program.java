package dev.curia.verification.clients;

import dev.curia.verification.cluster.Curia;
import dev.curia.verification.cluster.ProcessCluster;
import dev.curia.verification.cluster.Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;

/**
 * An outside program, run from the root of the checkout. It finds the replicas' addresses in
 * CURIA_A, CURIA_B and CURIA_C.
 */
final class Program implements AutoCloseable {
  /** One that has redis-py, RQ and Celery. */
  static final String PYTHON = System.getProperty("curia.python", "python3");

  private final Process process;
  private final Path log;

  Program(ProcessCluster cluster, String... command) throws IOException {
    this(cluster, Map.of(), command);
  }

  Program(ProcessCluster cluster, Map<String, String> environment, String... command)
      throws IOException {
    log = Files.createTempFile(cluster.directory(), "program", ".log");
    var builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().putAll(environment);
    for (Server server : cluster.servers()) {
      builder
          .environment()
          .put("CURIA_" + server.name().toUpperCase(Locale.ROOT), server.address());
    }
    builder.directory(Path.of(System.getProperty("curia.root")).toFile());
    process = builder.redirectOutput(log.toFile()).start();
  }

  /** What it has printed so far. */
  String output() {
    try {
      return Files.readString(log);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Fails with the program's output if it has ended. */
  void assertRunning() throws IOException {
    if (!process.isAlive()) {
      throw new AssertionError("the program has ended:\n" + Files.readString(log));
    }
  }

  /**
   * Waits for the end, and returns the program's output, or fails with it unless the status is 0.
   */
  String assertSucceeds() throws IOException {
    Curia.patiently("the program that writes " + log).until(() -> !process.isAlive());
    if (process.exitValue() != 0) {
      throw new AssertionError("the program has failed:\n" + Files.readString(log));
    }
    return Files.readString(log);
  }

  @Override
  public void close() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly().onExit().join();
  }
}
