package dev.curia.verification.trace;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** Has TLC follow traces through {@code spec/CaesarTrace.tla}. */
final class Tlc {
  private static final Pattern REPORT = Pattern.compile("<<\"run\", (\\d+), \"took\", (\\d+)>>");

  private Tlc() {}

  /**
   * For each trace, how many of its steps the specification allows. It fails if one that is allowed
   * to its end breaks an invariant.
   */
  static int[] stepsAllowed(List<Trace> traces, Path directory) throws IOException {
    Path spec = Path.of(System.getProperty("curia.root"), "spec");
    for (String file : List.of("Caesar.tla", "CaesarTrace.tla", "CaesarTrace.cfg")) {
      Files.copy(spec.resolve(file), directory.resolve(file));
    }
    Files.writeString(directory.resolve("Runs.tla"), TraceModule.of(traces));
    Path log = directory.resolve("tlc.log");
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    var tlc =
        new ProcessBuilder(
            java, "-XX:+UseParallelGC", "-Xss16m", "-Djava.io.tmpdir=.", "tlc2.TLC", "CaesarTrace");
    tlc.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    tlc.directory(directory.toFile()).redirectErrorStream(true).redirectOutput(log.toFile());
    assertThat(tlc.start().onExit().join().exitValue()).as("TLC's status; see %s", log).isZero();

    int[] allowed = new int[traces.size()];
    for (var report = REPORT.matcher(Files.readString(log)); report.find(); ) {
      int run = Integer.parseInt(report.group(1)) - 1;
      allowed[run] = Math.max(allowed[run], Integer.parseInt(report.group(2)));
    }
    return allowed;
  }
}
