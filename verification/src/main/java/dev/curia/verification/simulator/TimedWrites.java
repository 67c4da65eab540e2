package dev.curia.verification.simulator;

import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.State;
import dev.curia.replication.machine.StateMachine;
import dev.curia.replication.machine.Status;
import dev.curia.replication.model.Limits;
import dev.curia.replication.model.Program;
import dev.curia.replication.node.Node;
import dev.curia.testkit.world.Dice;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Measures writes from every replica of a cluster, with no faults. */
final class TimedWrites implements Workload, StateMachine<Long, Long, Long> {
  private static final int MEAN_GAP_MICROS = 20_000;
  private static final long SYNC_MICROS = 500;
  private static final long WARM_UP_MICROS = 3_000_000;
  private static final long HOT_KEY = 0;

  private final Cluster cluster;
  private final int size;
  private final int conflictPercent;
  private final Map<Incarnation, Node<Long, Long, Long>> nodes = new HashMap<>();
  private final List<LongSummaryStatistics> latencies;
  private long writes;
  private int waiting;
  private Consumer<Incarnation> onReply = _ -> {};

  /**
   * The mean time from request to reply at each site, and the share of writes that were forwarded.
   */
  record Result(List<Double> meanMillis, double forwardedPercent) {
    double mean() {
      return meanMillis.stream().mapToDouble(site -> site).average().orElseThrow();
    }
  }

  TimedWrites(int size, int conflictPercent, Weather weather) {
    this.size = size;
    this.conflictPercent = conflictPercent;
    cluster = new Cluster(new Dice(1), weather);
    cluster.limits = Limits.DEFAULT;
    latencies = Stream.generate(LongSummaryStatistics::new).limit(size).toList();
  }

  static TimedWrites onLongLinks(int[][] roundTripMillis, int conflictPercent) {
    return new TimedWrites(
        roundTripMillis.length,
        conflictPercent,
        new Calm((from, to) -> roundTripMillis[from.index][to.index] * 500L, SYNC_MICROS, 0));
  }

  /** With writes at random times. */
  Result measure(int seconds) {
    launch();
    long micros = seconds * 1_000_000L;
    for (long left = size * micros / MEAN_GAP_MICROS; left > 0; left--) {
      Incarnation incarnation = cluster.dice.oneOf(cluster.incarnations());
      cluster.timeline.after(cluster.dice.between(0, micros), () -> request(incarnation));
    }
    cluster.timeline.runFor(micros);
    return result();
  }

  /** With a client at each replica, who writes again within this time of each reply. */
  Result measureClosedLoop(long micros, long thinkMicros) {
    launch();
    long end = cluster.timeline.nowMicros() + micros;
    onReply =
        incarnation -> {
          if (cluster.timeline.nowMicros() < end) {
            cluster.timeline.after(
                cluster.dice.between(0, thinkMicros), () -> request(incarnation));
          }
        };
    cluster.incarnations().forEach(onReply);
    cluster.timeline.runFor(micros + thinkMicros);
    return result();
  }

  private void launch() {
    cluster.launch(size, this);
    cluster.await("the cluster forms", cluster::isServing);
    cluster.timeline.runFor(WARM_UP_MICROS);
  }

  private Result result() {
    cluster.await("all writes have run everywhere", cluster::isSettled);
    long direct = 0;
    for (Incarnation incarnation : cluster.incarnations()) {
      Status.Decisions own = incarnation.node().status().decisions();
      direct += own.fast() + own.slow() + own.retried() + own.recovered();
    }
    List<Double> means = latencies.stream().map(site -> site.getAverage() / 1_000).toList();
    return new Result(means, 100.0 * (writes - direct) / writes);
  }

  @Override
  public void open(Incarnation incarnation) throws IOException {
    nodes.put(
        incarnation, incarnation.open(new Program<>(this, Codec.LONG, Codec.LONG, Codec.LONG)));
  }

  @Override
  public void request(Incarnation incarnation) {
    writes++;
    waiting++;
    long key = cluster.dice.percent(conflictPercent) ? HOT_KEY : writes;
    long start = cluster.timeline.nowMicros();
    incarnation.handle(() ->
        node(incarnation)
            .submit(
                key,
                Completions.of(
                    count -> {
                      waiting--;
                      latencies
                          .get(incarnation.machine.index)
                          .accept(cluster.timeline.nowMicros() - start);
                      onReply.accept(incarnation);
                    },
                    failure -> {
                      throw new Violation("a write failed", failure);
                    })));
  }

  @Override
  public void ended(Incarnation incarnation) {
    throw new Violation("Liveness", incarnation.machine + " stopped");
  }

  @Override
  public boolean isIdle() {
    return waiting == 0;
  }

  @Override
  public byte[] state(Incarnation incarnation) {
    return node(incarnation).peek(state -> States.encode(state, Codec.LONG));
  }

  @Override
  public Keys keys(Long key) {
    return Keys.writing(key.toString());
  }

  @Override
  public Long apply(Long key, State<Long> state) {
    long count = state.getOrDefault(key.toString(), 0L) + 1;
    state.put(key.toString(), count);
    return count;
  }

  private Node<Long, Long, Long> node(Incarnation incarnation) {
    return Objects.requireNonNull(nodes.get(incarnation));
  }
}
