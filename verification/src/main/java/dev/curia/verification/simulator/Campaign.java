package dev.curia.verification.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The simulator's command line. */
@Command(
    name = "scripts/simulate",
    description = "Runs seeded simulations of whole clusters, until one fails or the time is up.",
    sortOptions = false,
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {"0:all runs were clean", "1:a run failed", "3:a rare branch was never reached"})
public final class Campaign implements Callable<Integer> {
  private static final int FAILED = 1;
  private static final int INCOMPLETE = 3;
  private static final long PROGRESS_NANOS = 30_000_000_000L;

  @Option(names = "--seconds", paramLabel = "S", description = "How long to run. Default: 60.")
  private @Nullable Double seconds;

  @Option(names = "--runs", paramLabel = "N", description = "Stop after this many runs.")
  private @Nullable Long runs;

  @Option(names = "--first-seed", paramLabel = "N", description = "Default: 1.")
  private long firstSeed = 1;

  @Option(
      names = "--profile",
      paramLabel = "NAME",
      split = ",",
      description = "Any of ${COMPLETION-CANDIDATES}, taken in turn. Default: all.")
  private List<Profile> profiles = new ArrayList<>(Profile.MIX);

  @Option(names = "--any-coverage", description = "Pass even if a rare branch was not reached.")
  private boolean anyCoverage;

  @Option(names = "--replay", paramLabel = "SEED", description = "Print every step of one run.")
  private @Nullable Long replay;

  @Option(names = "--diagram", description = "Print the replay as a Mermaid sequence diagram.")
  private boolean diagram;

  @Option(names = "--latency", description = "Print tables of latency on long links instead.")
  private boolean latency;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private final PrintWriter out;

  private Campaign(PrintWriter out) {
    this.out = out;
  }

  /** Runs the command. */
  public static void main(String[] args) {
    System.exit(command(new PrintWriter(System.out, true, UTF_8)).execute(args));
  }

  static CommandLine command(PrintWriter out) {
    return new CommandLine(new Campaign(out)).setCaseInsensitiveEnumValuesAllowed(true);
  }

  @Override
  public Integer call() {
    if (latency) {
      out.print(LatencyTables.all());
      out.flush();
      return 0;
    }
    return replay == null ? search() : replay(replay);
  }

  private int search() {
    double limit = seconds != null ? seconds : runs != null ? Double.POSITIVE_INFINITY : 60;
    Coverage coverage = new Coverage();
    Map<Profile, Long> done = new EnumMap<>(Profile.class);
    long start = System.nanoTime();
    long reported = start;
    long count = 0;
    for (; (runs == null || count < runs) && System.nanoTime() - start < limit * 1e9; count++) {
      long seed = firstSeed + count;
      try {
        new Simulation(seed, profileOf(seed)).watch(coverage).run();
      } catch (Violation violation) {
        return fail(seed, violation);
      }
      done.merge(profileOf(seed), 1L, Long::sum);
      if (System.nanoTime() - reported > PROGRESS_NANOS) {
        reported = System.nanoTime();
        out.printf("seeds %d to %d are clean%n", firstSeed, seed);
      }
    }
    return summarize(count, (System.nanoTime() - start) / 1e9, done, coverage.counts());
  }

  private int summarize(
      long count, double elapsed, Map<Profile, Long> done, Map<String, Long> reached) {
    out.printf(
        Locale.ROOT,
        "%d runs clean from seed %d, in %.1f s (%.0f a second): %s%n",
        count,
        firstSeed,
        elapsed,
        count / elapsed,
        done);
    reached.forEach((name, times) -> out.printf("%12d %s%n", times, name));
    List<String> missed = new ArrayList<>();
    for (Profile profile : EnumSet.copyOf(profiles)) {
      profile.required().stream().filter(name -> !reached.containsKey(name)).forEach(missed::add);
    }
    if (missed.isEmpty() || anyCoverage) {
      return 0;
    }
    out.println("FAILED: never reached " + String.join(", ", missed) + "; try a longer campaign");
    return INCOMPLETE;
  }

  private int replay(long seed) {
    Simulation simulation = new Simulation(seed, profileOf(seed));
    Trace trace = new Trace(simulation.timeline());
    Violation failure = null;
    try {
      simulation.watch(trace).run();
    } catch (Violation violation) {
      failure = violation;
    }
    out.print(diagram ? trace.diagram() : simulation + "\n" + trace.text());
    out.flush();
    return failure == null ? 0 : fail(seed, failure);
  }

  private int fail(long seed, Violation violation) {
    if (violation.getCause() != null) {
      violation.getCause().printStackTrace(out);
    }
    out.println(violation.getMessage());
    out.printf(
        "FAILED at seed %d. Replay it: scripts/simulate --profile %s --replay %d%n",
        seed, profileOf(seed).name().toLowerCase(Locale.ROOT), seed);
    return FAILED;
  }

  private Profile profileOf(long seed) {
    return profiles.get(Math.floorMod(seed, profiles.size()));
  }
}
