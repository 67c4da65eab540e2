package dev.curia.cli.bench;

import dev.curia.cli.options.Sizes;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that describe a load, with their limits and the defaults that follow from others. */
@SuppressWarnings("NullAway.Init") // picocli sets the spec.
final class LoadOptions {
  private static final int MAX_IN_FLIGHT = 1 << 16;
  private static final int MAX_BYTES_IN_FLIGHT = 256 << 20;
  private static final int USUAL_DATA_BYTES = 64 << 20;
  private static final int USUAL_KEYS = 100_000;
  private static final int USUAL_IN_FLIGHT = 64;
  private static final int DAY_SECONDS = 86_400;

  @Spec(Spec.Target.MIXEE)
  private CommandSpec spec;

  @Option(
      names = "--workload",
      paramLabel = "KIND",
      description =
          "set (the default), get, incr, transaction (two writes at once) or lock (one script or"
              + " transaction that locks, then one that unlocks).")
  private Workload workload = Workload.SET;

  @Option(
      names = "--connections",
      paramLabel = "N",
      description = "Up to 10,000, shared among the servers. Default: one for each.")
  private @Nullable Integer connections;

  @Option(
      names = "--in-flight",
      paramLabel = "N",
      description =
          "Operations that wait at once, over all connections. Default: 64, or one for each"
              + " connection if that is more; with --rate, 65,536.")
  private @Nullable Integer inFlight;

  @Option(
      names = "--rate",
      paramLabel = "PER_SECOND",
      description =
          "Start operations on a fixed schedule, and time each from when it was due. Default: start"
              + " one whenever one ends.")
  private @Nullable Long rate;

  @Option(
      names = "--keys",
      paramLabel = "N",
      description = "Keys to choose from. Default: 100,000, or as many as hold 64 MiB.")
  private @Nullable Integer keys;

  @Option(
      names = "--value-size",
      paramLabel = "SIZE",
      converter = Sizes.class,
      description = "Up to 1MiB. Default: 100.")
  private long valueBytes = 100;

  @Option(
      names = "--hot",
      paramLabel = "PERCENT",
      converter = Percent.class,
      description = "The share of operations that use one and the same key. Default: 0.")
  private double hotPercent;

  @Option(
      names = "--warm-up",
      paramLabel = "SECONDS",
      description = "How long to run before measuring. Default: 5.")
  private double warmUpSeconds = 5;

  @Option(names = "--seconds", paramLabel = "N", description = "How long to measure. Default: 10.")
  private double seconds = 10;

  static final class Percent implements ITypeConverter<Double> {
    @Override
    public Double convert(String text) {
      return Double.valueOf(text.replace("%", ""));
    }
  }

  Load load(int servers) {
    check("--value-size", valueBytes, 1, 1 << 20);
    int fitting = (int) Math.min(MAX_IN_FLIGHT, MAX_BYTES_IN_FLIGHT / valueBytes);
    int sockets =
        Objects.requireNonNullElse(
            connections, inFlight == null ? servers : Math.max(1, Math.min(servers, inFlight)));
    int usualKeys = (int) Math.min(USUAL_KEYS, USUAL_DATA_BYTES / valueBytes);
    int usualInFlight = Math.max(sockets, rate == null ? USUAL_IN_FLIGHT : fitting);
    Load load =
        new Load(
            workload,
            sockets,
            Objects.requireNonNullElse(inFlight, usualInFlight),
            Objects.requireNonNullElse(rate, 0L),
            Objects.requireNonNullElse(keys, usualKeys),
            (int) valueBytes,
            hotPercent,
            warmUpSeconds,
            seconds);
    check("--connections", sockets, 1, 10_000);
    check("--in-flight", load.inFlight(), sockets, Math.max(sockets, fitting));
    check("--rate", rate == null ? 1 : rate, 1, 100_000_000);
    check("--keys", load.keys(), 1, 100_000_000);
    check("--hot", hotPercent, 0, 100);
    check("--warm-up", warmUpSeconds, 0, DAY_SECONDS);
    check("--seconds", seconds, 0, DAY_SECONDS);
    return load;
  }

  private void check(String option, Number value, int least, int most) {
    if (!(value.doubleValue() >= least && value.doubleValue() <= most)) {
      throw new ParameterException(
          spec.commandLine(),
          String.format(Locale.ROOT, "%s must be from %,d to %,d", option, least, most));
    }
  }
}
