package dev.curia.benchmarks;

import java.util.Arrays;
import java.util.List;

/** The one client of every system. Its arguments are a driver's class, the ports, and the steps. */
public final class LoadGenerator {
  private static final int LOADING_IN_FLIGHT = 256;
  private static final int LOADING_SECONDS = 120;

  private final Driver driver;
  private volatile Driver.Replies current = (slot, succeeded) -> {};

  private LoadGenerator(Driver driver) {
    this.driver = driver;
  }

  public static void main(String[] args) {
    // Some clients leave threads behind that would keep the JVM alive.
    Thread.currentThread()
        .setUncaughtExceptionHandler((thread, failure) -> {
          failure.printStackTrace();
          Runtime.getRuntime().halt(1);
        });
    try {
      Driver driver =
          Class.forName(args[0]).asSubclass(Driver.class).getConstructor().newInstance();
      List<Integer> ports = Arrays.stream(args[1].split(",", -1)).map(Integer::valueOf).toList();
      new LoadGenerator(driver).run(ports, List.of(args).subList(2, args.length));
    } catch (Exception failure) {
      throw new IllegalStateException(failure);
    }
    Runtime.getRuntime().halt(0);
  }

  private void run(List<Integer> ports, List<String> steps) throws Exception {
    driver.connect(ports, (slot, succeeded) -> current.done(slot, succeeded));
    for (String step : steps) {
      System.out.println(run(step.split(":", -1)));
    }
    driver.close();
  }

  private String run(String[] step) throws Exception {
    return switch (step[0]) {
      case "load" ->
          loop("load", Operation.CREATE, Math.min(LOADING_IN_FLIGHT, Data.KEYS), LOADING_SECONDS);
      case "probe" -> {
        Probe probe = new Probe();
        current = probe;
        yield probe.run(driver, Double.parseDouble(step[1]));
      }
      default ->
          loop(
              step[0],
              Operation.of(step[1].charAt(0)),
              Integer.parseInt(step[2]),
              Double.parseDouble(step[3]));
    };
  }

  private String loop(String label, Operation operation, int inFlight, double seconds)
      throws Exception {
    ClosedLoop loop = new ClosedLoop(driver, operation, inFlight);
    current = loop;
    return loop.run(label, seconds);
  }
}
