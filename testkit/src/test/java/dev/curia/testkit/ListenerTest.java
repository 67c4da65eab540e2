package dev.curia.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curia.replication.Listener;
import dev.curia.replication.Replica;
import dev.curia.replication.change.Change;
import dev.curia.replication.change.Gap;
import dev.curia.testkit.Ledger.Add;
import dev.curia.testkit.Ledger.Drain;
import dev.curia.testkit.Ledger.Later;
import dev.curia.testkit.Ledger.Order;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Test;

class ListenerTest {
  private final Map<String, List<Object>> heard = new TreeMap<>();

  private Replica.Builder<Order, Long, Long> listening(String name) {
    List<Object> log = new ArrayList<>();
    heard.put(name, log);
    return Ledger.builder()
        .listener(
            new Listener<>() {
              @Override
              public void changed(Replica<Order, Long, Long> replica, Change<Long> change) {
                log.add(change.key() + "=" + change.value() + (change.isReplay() ? " again" : ""));
              }

              @Override
              public void missed(Replica<Order, Long, Long> replica, Gap gap) {
                log.add(gap);
              }
            });
  }

  @Test
  void everyReplicaHearsEachChangeThatStays() {
    try (var cluster = TestCluster.of(1, 3, this::listening)) {
      heard.values().forEach(List::clear);
      cluster.replica("a").submit(new Add("x", 1)).join();
      assertThatThrownBy(cluster.replica("b").submit(new Later("x", 0, true))::join)
          .isInstanceOf(CompletionException.class);
      cluster.replica("b").submit(new Add("x", 1)).join();
      cluster.replica("c").submit(new Drain("x")).join();
      cluster.advance(Duration.ofMillis(100));
      assertThat(heard.values()).hasSize(3).containsOnly(List.of("x=1", "x=2", "x=null"));
    }
  }

  @Test
  void aReplayIsToldFromNews() {
    try (var cluster = TestCluster.of(1, 3, this::listening)) {
      cluster.replica("a").submit(new Add("x", 1)).join();
      cluster.advanceUntil(() -> heard.get("c").contains("x=1"));
      cluster.crash("c");
      cluster.replica("a").submit(new Add("x", 1)).join();
      cluster.heal();
      cluster.advance(Duration.ofSeconds(1));
      assertThat(heard.get("c")).containsExactly(Gap.START, "x=1 again", "x=2");
    }
  }

  @Test
  void aSnapshotIsAGap() {
    try (var cluster = TestCluster.of(1, 3, this::listening)) {
      cluster.partition("c");
      heard.get("c").clear();
      cluster.replica("a").submit(new Add("x", 1)).join();
      Ledger.outgrowTheLog(cluster, "a");
      cluster.heal();
      cluster.replica("c").submit(new Add("x", 1)).join();
      cluster.advance(Duration.ofSeconds(1));
      assertThat(heard.get("c")).containsExactly(Gap.SNAPSHOT, "x=2");
    }
  }
}
