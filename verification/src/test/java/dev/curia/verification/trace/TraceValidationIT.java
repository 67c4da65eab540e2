package dev.curia.verification.trace;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.verification.simulator.Profile;
import dev.curia.verification.simulator.Simulation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("untimed")
class TraceValidationIT {
  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path directory;

  @ParameterizedTest(name = "{0} replicas")
  @CsvSource({"2, 40", "3, 150", "5, 40"})
  void simulatedRunsAreBehavioursOfTheSpecification(int size, int runs) throws IOException {
    List<Trace> traces = traces(size, runs * Integer.getInteger("curia.scale", 1));

    int[] allowed = Tlc.stepsAllowed(traces, directory);

    for (int run = 0; run < traces.size(); run++) {
      Trace trace = traces.get(run);
      assertThat(trace.steps().stream().skip(allowed[run]).findFirst())
          .as("%s: step %d is refused; see %s", trace.name(), allowed[run] + 1, directory)
          .isEmpty();
    }
    Map<Action, Long> counts =
        traces.stream()
            .flatMap(trace -> trace.steps().stream())
            .collect(groupingBy(Step::action, TreeMap::new, counting()));
    assertThat(counts).as("the actions taken").containsKeys(Action.values());
    System.out.printf(
        "%d replicas: %d runs and %d steps follow the specification: %s%n",
        size, traces.size(), Arrays.stream(allowed).sum(), counts);
  }

  @Test
  void aDoctoredTraceIsRefusedAtTheDoctoredStep() throws IOException {
    List<Trace> genuine = traces(3, 20);
    List<Trace> forged =
        Arrays.stream(Forgery.values())
            .map(forgery ->
                genuine.stream()
                    .flatMap(trace -> forgery.of(trace).stream())
                    .findFirst()
                    .orElseThrow(() -> new AssertionError("no run suits " + forgery)))
            .toList();

    int[] allowed = Tlc.stepsAllowed(forged, directory);

    for (int run = 0; run < forged.size(); run++) {
      Trace trace = forged.get(run);
      assertThat(allowed[run]).as(trace.name()).isEqualTo(trace.steps().size() - 1);
    }
    System.out.printf("%d doctored traces are refused%n", forged.size());
  }

  private static List<Trace> traces(int size, int runs) {
    return LongStream.rangeClosed(1, runs).mapToObj(seed -> simulate(size, seed)).toList();
  }

  private static Trace simulate(int size, long seed) {
    var recorder = new Recorder(List.of("a", "b", "c", "d", "e").subList(0, size));
    new Simulation(seed, Profile.ORDERING, size).observe(recorder::observe).run();
    return recorder.trace("seed " + seed + " of " + size + " replicas");
  }
}
