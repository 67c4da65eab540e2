package dev.curia.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.testkit.TestCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SchedulerTest {
  final List<String> done = new ArrayList<>();

  @Test
  void aJobIsDoneOnceAndAtItsTime() {
    try (var cluster = TestCluster.of(1, () -> Scheduler.worker(done::add))) {
      long tomorrow = cluster.now().plus(Duration.ofDays(1)).toEpochMilli() * 1_000;
      cluster.replica("a").submit(new Scheduler.Add("report", tomorrow)).join();
      cluster.crash("a");
      cluster.advance(Duration.ofHours(23));
      assertThat(done).isEmpty();
      cluster.advance(Duration.ofHours(2));
      assertThat(done).containsExactly("report");
    }
  }

  @Test
  void noFaultLosesAJob() {
    try (var cluster = TestCluster.of(2, () -> Scheduler.worker(done::add))) {
      for (int job = 0; job < 100; job++) {
        long at = (cluster.now().toEpochMilli() + 200L * job) * 1_000;
        cluster.anyReplica().submit(new Scheduler.Add("job " + job, at)).join();
      }
      cluster.injectFaults();
      cluster.advanceUntil(() -> done.stream().distinct().count() == 100);
    }
  }
}
