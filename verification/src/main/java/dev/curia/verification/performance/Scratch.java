package dev.curia.verification.performance;

import dev.curia.verification.cluster.ProcessCluster;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** A directory for one cluster's data, which is deleted afterwards. */
record Scratch(Path directory) implements Closeable {
  Scratch() throws IOException {
    this(Files.createTempDirectory("curia-performance"));
  }

  /** Replicas on the launcher's default settings, not yet started. */
  ProcessCluster cluster(int size) {
    return new ProcessCluster(directory, size).launched();
  }

  @Override
  public void close() throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }
}
