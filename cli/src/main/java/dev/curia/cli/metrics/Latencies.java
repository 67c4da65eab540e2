package dev.curia.cli.metrics;

import dev.curia.server.admin.Timings;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramIterationValue;
import org.HdrHistogram.Recorder;

/** The histograms of request, commit and sync time. */
final class Latencies implements Timings, MultiCollector {
  private static final double SECOND_NANOS = 1e9;
  private static final double[] BOUNDS_SECONDS = {
    0.0001,
    0.00025,
    0.0005,
    0.001,
    0.0025,
    0.005,
    0.01,
    0.025,
    0.05,
    0.1,
    0.25,
    0.5,
    1,
    2.5,
    5,
    10,
    Double.POSITIVE_INFINITY
  };

  private final Series requests =
      new Series(
          "request",
          "From a pipeline's being read to its last reply, for each request that did not block.");
  private final Series commits =
      new Series("commit", "From a write's proposal to its having run here.");
  private final Series syncs = new Series("sync", "One write and sync of the log.");

  /** Prometheus's own histogram cannot count one time for a pipeline's many requests. */
  private static final class Series {
    private static final int DIGITS = 2;

    final Recorder recorder = new Recorder(DIGITS);
    private final Histogram total = new Histogram(DIGITS);
    private final String name;
    private final String help;

    Series(String name, String help) {
      this.name = name;
      this.help = help;
    }

    synchronized MetricSnapshot snapshot() {
      total.add(recorder.getIntervalHistogram());
      long[] counts = new long[BOUNDS_SECONDS.length];
      int bucket = 0;
      for (HistogramIterationValue each : total.recordedValues()) {
        while (total.medianEquivalentValue(each.getValueIteratedTo()) / SECOND_NANOS
            > BOUNDS_SECONDS[bucket]) {
          bucket++;
        }
        counts[bucket] += each.getCountAtValueIteratedTo();
      }
      return HistogramSnapshot.builder()
          .name("curia_" + name + "_seconds")
          .help(help)
          .dataPoint(
              HistogramDataPointSnapshot.builder()
                  .classicHistogramBuckets(ClassicHistogramBuckets.of(BOUNDS_SECONDS, counts))
                  .sum(total.getMean() * (double) total.getTotalCount() / SECOND_NANOS)
                  .build())
          .build();
    }
  }

  @Override
  public void answered(long nanos, int count) {
    requests.recorder.recordValueWithCount(nanos, count);
  }

  @Override
  public void committed(long nanos) {
    commits.recorder.recordValue(nanos);
  }

  @Override
  public void synced(long nanos) {
    syncs.recorder.recordValue(nanos);
  }

  @Override
  public MetricSnapshots collect() {
    return MetricSnapshots.of(requests.snapshot(), commits.snapshot(), syncs.snapshot());
  }
}
