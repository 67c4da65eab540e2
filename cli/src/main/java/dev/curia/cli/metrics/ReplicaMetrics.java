package dev.curia.cli.metrics;

import dev.curia.cli.admin.Verdict;
import dev.curia.replication.machine.Status;
import dev.curia.server.Server;
import dev.curia.server.admin.Usage;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/**
 * Turns one reading for each scrape into metrics, so that serving requests pays nothing for them.
 */
final class ReplicaMetrics implements MultiCollector {
  private static final double SECOND_MICROS = 1e6;

  private final Server server;
  private final Path data;
  private final Supplier<Optional<Instant>> certificateExpiry;

  ReplicaMetrics(Server server, Path data, Supplier<Optional<Instant>> certificateExpiry) {
    this.server = server;
    this.data = data;
    this.certificateExpiry = certificateExpiry;
  }

  @Override
  public MetricSnapshots collect() {
    Optional<Reading> reading = Reading.take(server);
    boolean serving = reading.isPresent() && reading.get().status().serving();
    List<MetricSnapshot> all = new ArrayList<>();
    all.add(gauge("serving", "1 if this replica reaches a quorum.", serving ? 1 : 0));
    all.add(
        gauge("disk_free_bytes", "Room beside the data.", (double) data.toFile().getUsableSpace()));
    certificateExpiry
        .get()
        .ifPresent(expiry ->
            all.add(
                gauge(
                    "certificate_expiry_timestamp_seconds",
                    "When the certificate in use expires.",
                    (double) expiry.getEpochSecond())));
    if (reading.isPresent()) {
      all.addAll(ofCluster(reading.get().status()));
      all.addAll(ofClients(reading.get().usage()));
    }
    return new MetricSnapshots(all);
  }

  private static List<MetricSnapshot> ofCluster(Status status) {
    Status.Decisions decisions = status.decisions();
    List<Status.Member> members = status.members();
    List<Status.Member> heard = members.stream().filter(Status.Member::reachable).toList();
    return List.of(
        gauge("epoch", "Changes of members, witness or version so far.", (double) status.epoch()),
        gauge("cluster_version", "The version that the cluster is at.", status.version().curia()),
        gauge(
            "diverged",
            "1 if replicas differ, and no rebuild puts that right.",
            status.diverged() ? 1 : 0),
        gauge(
            "memory_full",
            "1 if a write was refused for lack of room in the last minute.",
            status.memory().full() ? 1 : 0),
        gauge(
            "witness_failing",
            "1 if the pair's witness would not let each go on alone.",
            status.witnessTrouble().isEmpty() ? 0 : 1),
        gauge("keys", "Keys stored here.", (double) status.keys()),
        gauge(
            "failures_tolerated",
            "How many more replicas may fail with no loss of service.",
            Verdict.of(status).failuresTolerated()),
        counters(
            "decisions",
            "This replica's commands, by how they were decided.",
            "path",
            Map.of(
                "fast", decisions.fast(),
                "slow", decisions.slow(),
                "retried", decisions.retried(),
                "recovered", decisions.recovered())),
        ofEach(members, "reachable", "1 if it answers.", each -> each.reachable() ? 1 : 0),
        ofEach(members, "voting", "1 if it has a vote.", each -> each.voting() ? 1 : 0),
        ofEach(
            heard,
            "round_trip_seconds",
            "The shortest recent round trip to it.",
            each -> each.roundTripMicros() / SECOND_MICROS),
        ofEach(
            heard,
            "clock_error_seconds",
            "How far its clock is ahead of the cluster's.",
            each -> each.clockErrorMicros() / SECOND_MICROS),
        ofEach(
            heard,
            "lag_batches",
            "Batches that it knows of and has not run.",
            each -> (double) each.figures().backlog()));
  }

  private static List<MetricSnapshot> ofClients(Usage usage) {
    return List.of(
        gauge("data_bytes", "The heap that the data takes.", (double) usage.dataBytes()),
        gauge("data_limit_bytes", "The cluster's limit on that.", (double) usage.maxDataBytes()),
        gauge("connections", "Clients' open connections.", usage.connections()),
        gauge("connections_limit", "The most connections allowed.", usage.maxConnections()),
        CounterSnapshot.builder()
            .name("curia_requests")
            .help("Requests from clients.")
            .dataPoint(CounterDataPointSnapshot.builder().value((double) usage.requests()).build())
            .build(),
        counters("errors", "Error replies, by their first word.", "code", usage.errorsByCode()));
  }

  private static MetricSnapshot gauge(String name, String help, double value) {
    return GaugeSnapshot.builder()
        .name("curia_" + name)
        .help(help)
        .dataPoint(GaugeDataPointSnapshot.builder().value(value).build())
        .build();
  }

  private static MetricSnapshot ofEach(
      List<Status.Member> members,
      String name,
      String help,
      ToDoubleFunction<Status.Member> value) {
    var gauges = GaugeSnapshot.builder().name("curia_member_" + name).help(help);
    for (Status.Member member : members) {
      gauges.dataPoint(
          GaugeDataPointSnapshot.builder()
              .labels(Labels.of("member", member.name()))
              .value(value.applyAsDouble(member))
              .build());
    }
    return gauges.build();
  }

  private static MetricSnapshot counters(
      String name, String help, String label, Map<String, Long> counts) {
    var counters = CounterSnapshot.builder().name("curia_" + name).help(help);
    counts.forEach((kind, count) ->
        counters.dataPoint(
            CounterDataPointSnapshot.builder()
                .labels(Labels.of(label, kind))
                .value(count.doubleValue())
                .build()));
    return counters.build();
  }
}
