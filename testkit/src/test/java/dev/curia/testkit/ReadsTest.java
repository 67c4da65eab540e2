package dev.curia.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curia.replication.machine.CommandFailedException;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.Page;
import dev.curia.replication.machine.Range;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.machine.UnavailableException;
import dev.curia.testkit.Ledger.Add;
import dev.curia.testkit.Ledger.Drain;
import dev.curia.testkit.Ledger.Move;
import dev.curia.testkit.Ledger.Order;
import dev.curia.testkit.Ledger.Pry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadsTest {
  private static List<String> inPages(StateView<Long> state, Range range, int limit) {
    List<String> names = new ArrayList<>();
    for (Range rest = range; rest != null; ) {
      Page<Long> page = state.scan(rest, limit);
      assertThat(page.entries()).hasSizeLessThanOrEqualTo(limit);
      page.entries().forEach(entry -> names.add(entry.getKey().toString()));
      rest = page.rest();
    }
    return names;
  }

  @Test
  void scansAgreeWithASortedMapAsKeysComeAndGo() {
    Random random = new Random(1);
    TreeMap<String, Long> model = new TreeMap<>();
    try (var cluster = TestCluster.of(1, Ledger::builder)) {
      for (int round = 0; round < 40; round++) {
        List<Order> adds = new ArrayList<>();
        for (int i = 0; i < 500; i++) {
          String name = Integer.toString(random.nextInt(100_000));
          adds.add(new Add(name, 1));
          model.merge(name, 1L, Long::sum);
        }
        cluster.anyReplica().submitAll(adds).join();
        String prefix = Integer.toString(1 + random.nextInt(round % 5 == 0 ? 9 : 99));
        Map<String, Long> drained = model.subMap(prefix, prefix + "~");
        assertThat(cluster.anyReplica().submit(new Drain(prefix)).join())
            .isEqualTo(drained.values().stream().mapToLong(Long::longValue).sum());
        drained.clear();

        String start = Integer.toString(100 + random.nextInt(400));
        String end = Integer.toString(500 + random.nextInt(500));
        Range range = Range.of(start, end);
        int limit = 1 + random.nextInt(700);
        assertThat(
                cluster
                    .anyReplica()
                    .read(Keys.reading(range), state -> inPages(state, range, limit))
                    .join())
            .isEqualTo(List.copyOf(model.subMap(start, end).keySet()));
        if (round == 20) {
          cluster.wipe("b");
          cluster.heal();
        }
      }
    }
  }

  @Test
  void aRangeMustBeDeclaredAndOneWithATagIsNoBarrier() {
    assertThat(Keys.writing(Range.prefix("{queue}/")).isAll()).isFalse();
    assertThat(Keys.writing(Range.prefix("{queue}")).isAll()).isFalse();
    assertThat(Keys.writing(Range.prefix("{queue")).isAll()).isTrue();
    assertThat(Keys.writing(Range.of("{a}", "{b}")).isAll()).isTrue();
    try (var cluster = TestCluster.of(1, Ledger::builder)) {
      var replica = cluster.replica("a");
      replica.submitAll(List.of(new Add("{q}1", 1), new Add("{q}2", 2), new Add("{r}1", 4))).join();
      assertThat(replica.submit(new Drain("{q}")).join()).isEqualTo(3);
      assertThatThrownBy(replica.submit(new Pry("{r}"))::join)
          .hasCauseInstanceOf(CommandFailedException.class);
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4})
  void aReadOfSeveralKeysSeesOneMomentThatIsNotPast(long seed) {
    try (var cluster = TestCluster.of(seed, Ledger::builder)) {
      cluster.injectFaults();
      long[] acknowledged = {0};
      List<CompletableFuture<Boolean>> reads = new ArrayList<>();
      for (int i = 0; i < 2_000; i++) {
        var _ = cluster.anyReplica().submit(new Move("x", "y")).thenRun(() -> acknowledged[0]++);
        long before = acknowledged[0];
        reads.add(
            cluster
                .anyReplica()
                .read(
                    Keys.reading("x", "y"),
                    state ->
                        state.getOrDefault("y", 0L) >= before
                            && state.getOrDefault("x", 0L) + state.getOrDefault("y", 0L) == 0));
        cluster.advance(Duration.ofMillis(4));
      }
      cluster.heal();
      assertThat(
              reads.stream()
                  .filter(read -> read.isDone() && !read.isCompletedExceptionally())
                  .map(CompletableFuture::join))
          .hasSizeGreaterThan(500)
          .containsOnly(true);
    }
  }

  @Test
  void onlyALocalReadIsAnsweredWithoutAQuorum() {
    try (var cluster = TestCluster.of(1, Ledger::builder)) {
      var alone = cluster.replica("a");
      alone.submit(new Add("x", 1)).join();
      cluster.partition("a");
      cluster.replica("b").submit(new Add("x", 1)).join();
      assertThat(alone.readLocal(state -> state.get("x")).join()).isOne();
      assertThatThrownBy(alone.read(Keys.reading("x", "y"), state -> state.get("x"))::join)
          .hasCauseInstanceOf(UnavailableException.class);
    }
  }
}
