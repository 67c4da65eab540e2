package dev.curia.replication;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Bytes that a release wrote, which every later one must read. They are never changed. */
public final class Golden {
  private Golden() {}

  public interface Recorder {
    byte[] record() throws IOException;
  }

  /** A new format's file is recorded once, by a run with {@code -Dgolden.record}. */
  public static byte[] bytes(String name, Recorder recorder) throws IOException {
    Path file = Path.of("src", "test", "golden", name);
    if (Boolean.getBoolean("golden.record") && !Files.exists(file)) {
      Files.write(file, recorder.record());
    }
    return Files.readAllBytes(file);
  }
}
