package dev.curia.cli.bench;

import dev.curia.cli.options.Sizes;
import dev.curia.cli.terminal.Table;
import dev.curia.replication.config.Address;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * What a run measured. Its fields are those of the JSON.
 *
 * @param seconds the measured time, which is less than was asked for if the run was stopped
 * @param neverStarted in an open loop, the operations that were still waiting their turn at the end
 * @param clientCores the processor time that the load generator took, as a share of one core
 */
record Report(
    Load load,
    double seconds,
    Row total,
    List<Row> servers,
    long neverStarted,
    double clientCores) {
  /** Past this, the load generator's one thread is likely to be what limits the rate. */
  private static final double BUSY_CORES = 0.9;

  record Row(
      String server,
      long operations,
      long perSecond,
      double meanMillis,
      double p50Millis,
      double p99Millis,
      double p999Millis,
      double maxMillis,
      long failed,
      @Nullable String firstFailure) {

    static Row of(String server, Tally tally, double seconds) {
      Histogram latency = tally.latencyNanos;
      return new Row(
          server,
          tally.completed,
          Math.round(tally.completed / seconds),
          millis(Math.round(latency.getMean())),
          millis(latency.getValueAtPercentile(50)),
          millis(latency.getValueAtPercentile(99)),
          millis(latency.getValueAtPercentile(99.9)),
          millis(latency.getMaxValue()),
          tally.failed,
          tally.firstFailure);
    }

    private static double millis(long nanos) {
      return Math.round(nanos / 1e3) / 1e3;
    }

    String[] cells() {
      return format(
              "%s\t%,d\t%.2f\t%.2f\t%.2f\t%.2f\t%.2f\t%,d",
              server, perSecond, meanMillis, p50Millis, p99Millis, p999Millis, maxMillis, failed)
          .split("\t");
    }
  }

  static Report of(
      Load load,
      double seconds,
      List<Address> servers,
      List<Tally> tallies,
      long neverStarted,
      double clientCores) {
    Tally total = new Tally();
    List<Row> rows = new ArrayList<>();
    for (int index = 0; index < servers.size(); index++) {
      total.add(tallies.get(index));
      rows.add(Row.of(servers.get(index).toString(), tallies.get(index), seconds));
    }
    return new Report(
        load, seconds, Row.of("all", total, seconds), rows, neverStarted, clientCores);
  }

  String text() {
    Table table =
        new Table("SERVER", "PER SECOND", "MEAN ms", "P50", "P99", "P99.9", "MAX", "FAILED");
    servers.forEach(row -> table.add(row.cells()));
    if (servers.size() > 1) {
      table.add(total.cells());
    }
    StringBuilder text = new StringBuilder(heading()).append("\n\n").append(table);
    for (Row row : servers) {
      if (row.firstFailure != null) {
        text.append(format("The first failure at %s: %s\n", row.server, row.firstFailure));
      }
    }
    if (neverStarted > load.rate() / 100) {
      text.append(
          format("The rate was not kept: %,d operations were due and never sent.\n", neverStarted));
    }
    if (clientCores > BUSY_CORES) {
      text.append("The load generator was busy all the time; run several to go faster.\n");
    }
    return text.toString();
  }

  private String heading() {
    return format(
        "%s for %.1f s: %s, %,d connection%s, %,d keys, values of %s%s",
        load.workload(),
        seconds,
        load.isOpenLoop()
            ? format("%,d due each second", load.rate())
            : format("%,d in flight", load.inFlight()),
        load.connections(),
        load.connections() == 1 ? "" : "s",
        load.keys(),
        Sizes.format(load.valueBytes()),
        load.hotPercent() > 0 ? format(", %.1f%% on one key", load.hotPercent()) : "");
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }
}
