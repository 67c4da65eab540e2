package dev.curia.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curia.replication.machine.CommandFailedException;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.Range;
import dev.curia.testkit.Ledger.Cancel;
import dev.curia.testkit.Ledger.Later;
import dev.curia.testkit.Ledger.Order;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimersTest {
  private static long in(TestCluster<?, ?, ?> cluster, long millis) {
    return (cluster.now().toEpochMilli() + millis) * 1_000;
  }

  @Test
  void aTimerFiresAtItsTimeAndCanBeReplacedOrCancelled() {
    try (var cluster = TestCluster.of(1, Ledger::builder)) {
      var replica = cluster.replica("b");
      for (String name : List.of("kept", "moved", "cancelled")) {
        replica.submit(new Later(name, in(cluster, 5_000), false)).join();
      }
      replica.submit(new Later("moved", in(cluster, 9_000), false)).join();
      assertThat(replica.submit(new Cancel("cancelled")).join()).isOne();
      assertThat(replica.submit(new Cancel("cancelled")).join()).isZero();
      assertThat(replica.status().timers()).isEqualTo(2);

      cluster.advance(Duration.ofMillis(4_900));
      assertThat(Ledger.get(replica, "kept")).isZero();
      cluster.advance(Duration.ofMillis(300));
      assertThat(Ledger.get(replica, "kept")).isOne();
      assertThat(Ledger.get(replica, "moved")).isZero();
      cluster.advance(Duration.ofSeconds(5));
      assertThat(Ledger.get(replica, "moved")).isOne();
      assertThat(Ledger.get(replica, "cancelled")).isZero();
      assertThat(replica.status().timers()).isZero();
    }
  }

  @Test
  void aCommandThatFailsSetsNoTimer() {
    try (var cluster = TestCluster.of(1, Ledger::builder)) {
      assertThatThrownBy(cluster.replica("a").submit(new Later("x", 0, true))::join)
          .hasCauseInstanceOf(CommandFailedException.class);
      cluster.advance(Duration.ofSeconds(5));
      assertThat(Ledger.get(cluster.replica("a"), "x")).isZero();
    }
  }

  @Test
  void aTimerOutlivesRestartsAndSnapshots() {
    try (var cluster = TestCluster.of(1, Ledger::builder)) {
      cluster.replica("a").submit(new Later("x", in(cluster, 3_600_000), false)).join();
      Ledger.outgrowTheLog(cluster, "a");
      cluster.names().forEach(cluster::crash);
      cluster.heal();
      for (String name : cluster.names()) {
        cluster.restart(name);
        cluster.heal();
      }
      for (String name : cluster.names()) {
        cluster.wipe(name);
        cluster.heal();
      }
      assertThat(Ledger.get(cluster.replica("c"), "x")).isZero();
      cluster.advance(Duration.ofHours(1));
      assertThat(Ledger.get(cluster.replica("c"), "x")).isOne();
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
  void eachTimerFiresOnceWhateverTheFaults(long seed) {
    try (var cluster = TestCluster.of(seed, Ledger::builder)) {
      List<Order> timers =
          IntStream.range(0, 400)
              .<Order>mapToObj(i -> new Later("t" + i, in(cluster, 50L * i), false))
              .toList();
      cluster.anyReplica().submitAll(timers).join();
      cluster.injectFaults();
      cluster.advance(Duration.ofSeconds(20));
      cluster.heal();
      cluster.advance(Duration.ofSeconds(3));
      var fired =
          cluster.anyReplica().read(Keys.all(), state -> state.scan(Range.all(), 1_000)).join();
      assertThat(fired.entries()).hasSize(400).allMatch(entry -> entry.getValue() == 1);
    }
  }
}
