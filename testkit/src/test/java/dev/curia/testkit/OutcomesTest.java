package dev.curia.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.curia.replication.machine.CommandFailedException;
import dev.curia.replication.machine.PartialFailureException;
import dev.curia.replication.machine.SequenceException;
import dev.curia.testkit.Ledger.Add;
import dev.curia.testkit.Ledger.Fail;
import dev.curia.testkit.Ledger.Order;
import dev.curia.testkit.Ledger.Pad;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OutcomesTest {
  @Test
  void aSessionNeverPassesOneCommandOffAsAnother() {
    try (var cluster = TestCluster.of(1, Ledger::builder)) {
      cluster.replica("a").submit("s", 1, new Add("x", 1)).join();
      cluster.replica("a").submit("s", 2, new Add("x", 2)).join();
      var other = cluster.replica("b");
      assertThat(other.submit("s", 2, new Add("x", 2)).join()).isEqualTo(3);
      assertThatThrownBy(other.submit("s", 2, new Add("x", 7))::join)
          .cause()
          .isInstanceOf(SequenceException.class)
          .hasMessageContaining("a different command");
      assertThatThrownBy(other.submit("s", 1, new Add("x", 1))::join)
          .cause()
          .isInstanceOf(SequenceException.class)
          .hasMessageContaining("gone on to command 2");
      assertThat(Ledger.get(other, "x")).isEqualTo(3);
    }
  }

  @Test
  void aRetryOfAFailureGetsItsCauseAlsoAfterARestart() {
    try (var cluster = TestCluster.of(1, Ledger::builder)) {
      for (String name : cluster.names()) {
        cluster.restart(name);
        assertThatThrownBy(cluster.replica(name).submit("s", 1, new Fail("overdrawn"))::join)
            .cause()
            .isInstanceOf(CommandFailedException.class)
            .cause()
            .isInstanceOf(ArithmeticException.class)
            .hasMessage("overdrawn");
      }
    }
  }

  @Test
  void sessionsAreCountedAndExpireOnlyWhenIdle() {
    try (var cluster =
        TestCluster.of(1, () -> Ledger.builder().sessionTimeout(Duration.ofSeconds(10)))) {
      var replica = cluster.replica("c");
      replica.submit("idle", 1, new Add("x", 1)).join();
      for (int sequence = 1; sequence <= 5; sequence++) {
        replica.submit("busy", sequence, new Add("y", 1)).join();
        assertThat(replica.status().sessions()).isEqualTo(sequence <= 3 ? 2 : 1);
        cluster.advance(Duration.ofSeconds(4));
      }
      assertThat(replica.submit("busy", 5, new Add("y", 1)).join()).isEqualTo(5);
      cluster.advance(Duration.ofSeconds(10));
      assertThat(replica.status().sessions()).isZero();
    }
  }

  @Test
  void largeRequestsThatFillTheQueueShutOutNoSmallOne() {
    try (var cluster = TestCluster.of(1, () -> Ledger.builder().heap(64 << 20))) {
      var replica = cluster.replica("a");
      Order large = new Pad("x".repeat(replica.status().memory().maxCommandBytes() - 1_000));
      var first = List.of(replica.submit(large), replica.submit(large));
      var third = replica.submit(large);
      assertThat(replica.submit(new Add("x", 1)).join()).isOne();
      assertThatThrownBy(third::join).hasMessageContaining("too many requests");
      first.forEach(cluster::await);
    }
  }

  @Test
  void aListThatFailsInPartGivesEveryOutcome() {
    try (var cluster = TestCluster.of(1, Ledger::builder)) {
      var all =
          cluster
              .replica("a")
              .submitAll(List.of(new Add("x", 1), new Fail("second"), new Add("x", 1)));
      var partial = (PartialFailureException) catchThrowable(all::join).getCause();
      assertThat(partial.results()).isEqualTo(Map.of(0, 1L, 2, 2L));
      assertThat(partial.failures()).containsOnlyKeys(1);
      assertThat(partial).hasMessageContaining("1 of 3").cause().hasMessage("second");
    }
  }
}
