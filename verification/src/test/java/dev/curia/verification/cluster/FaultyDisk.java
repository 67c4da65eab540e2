package dev.curia.verification.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A replica's disk, made slow or full by {@code disk-faults.c}. It needs a C compiler. */
final class FaultyDisk {
  private final Path slow;
  private final Path full;

  /** Takes effect at the server's next start. */
  FaultyDisk(Server server) throws IOException {
    Path library = server.data().resolveSibling(server + "-faults.so");
    Path source =
        Path.of(System.getProperty("curia.root"), "verification/src/test/c/disk-faults.c");
    var compiler =
        new ProcessBuilder("cc", "-shared", "-fPIC", "-o", "" + library, "" + source, "-ldl");
    assertThat(compiler.inheritIO().start().onExit().join().exitValue()).isZero();
    slow = library.resolveSibling(server + ".slow");
    full = library.resolveSibling(server + ".full");
    server.environment(
        Map.of("LD_PRELOAD", "" + library, "SLOW_DISK", "" + slow, "FULL_DISK", "" + full));
  }

  /** Each sync takes 3 s from now on. */
  void slowDown() throws IOException {
    Files.createFile(slow);
  }

  void fill() throws IOException {
    Files.createFile(full);
  }

  void mend() throws IOException {
    Files.deleteIfExists(slow);
    Files.deleteIfExists(full);
  }
}
