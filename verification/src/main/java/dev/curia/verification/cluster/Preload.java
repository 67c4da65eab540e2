package dev.curia.verification.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** The library of faults in {@code src/main/c}. It needs Linux and a C compiler. */
final class Preload {
  /** The variables that the library reads. Each names a file, through which a test steers it. */
  enum Control {
    SLOW_DISK,
    FULL_DISK,
    READ_ONLY,
    FAILING_SYNC,
    DISK_TRACE,
    CLOCK_OFFSET;

    Path of(Server server) {
      return server.logFile().resolveSibling(server + "." + name().toLowerCase(Locale.ROOT));
    }
  }

  private Preload() {}

  /** Takes effect at the server's next start. */
  static void into(Server server) throws IOException {
    Path library = server.logFile().resolveSibling("faults.so");
    if (!Files.exists(library)) {
      compile(library);
    }
    Map<String, String> variables = new HashMap<>(Map.of("LD_PRELOAD", "" + library));
    for (Control control : Control.values()) {
      variables.put(control.name(), "" + control.of(server));
    }
    server.environment(variables);
  }

  private static void compile(Path library) throws IOException {
    Path sources = Path.of(System.getProperty("curia.root"), "verification/src/main/c");
    String disk = "" + sources.resolve("disk-faults.c");
    String clock = "" + sources.resolve("clock-faults.c");
    var compiler =
        new ProcessBuilder("cc", "-shared", "-fPIC", "-o", "" + library, disk, clock, "-ldl");
    if (compiler.inheritIO().start().onExit().join().exitValue() != 0) {
      throw new IOException("cannot compile " + sources);
    }
  }
}
