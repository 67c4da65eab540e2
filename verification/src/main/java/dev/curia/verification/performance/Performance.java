package dev.curia.verification.performance;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** The entry point of {@code scripts/performance}. */
@Command(
    name = "performance",
    mixinStandardHelpOptions = true,
    description = "Measures Curia and rewrites docs/performance.md. Run nothing beside it.")
public final class Performance implements Callable<Integer> {
  enum Part {
    PEERS,
    FAULTS,
    SITES,
    IDLE,
    SURVEY,
    LIBRARY,
    CORES,
    DATA,
    PAGE
  }

  @Parameters(
      paramLabel = "PART",
      description =
          "Any of ${COMPLETION-CANDIDATES}. By default all, which takes about 40 minutes.")
  private List<Part> parts = new ArrayList<>();

  /** Runs the parts and exits. */
  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Performance()).setCaseInsensitiveEnumValuesAllowed(true).execute(args));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Path root = Path.of(System.getProperty("curia.root"));
    Figures figures = new Figures(root.resolve("verification/target/performance.properties"));
    for (Part part : parts.isEmpty() ? List.of(Part.values()) : parts) {
      switch (part) {
        case PEERS -> new Rig(root.resolve("benchmarks/peers"), figures).measure();
        case CORES -> Cores.measure(figures);
        case FAULTS -> Faults.measure(figures);
        case SITES -> Sites.measure(figures);
        case IDLE -> Footprint.measureIdle(figures);
        case SURVEY -> new Survey(figures).measure();
        case LIBRARY -> new Survey(figures).measureLibrary();
        case DATA -> {
          Footprint.measureGrowth(figures);
          Footprint.measureCollection(figures);
          Footprint.measureData(figures, 100);
          Footprint.measureData(figures, 1024);
        }
        case PAGE -> {
          new Page(figures).write(root.resolve("docs/performance.md"));
          Charts.draw(figures, root.resolve("docs/images"));
        }
      }
    }
    return 0;
  }
}
