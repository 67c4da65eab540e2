package dev.curia.diskpaxos.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.diskpaxos.simulation.Exploration.Writes;
import java.util.List;
import org.junit.jupiter.api.Test;

class ExplorationTest {
  @Test
  void threeBallotsWithLateWritesKeepTheInvariantsInEveryState() {
    Exploration exploration = new Exploration(Writes.LATE, List.of(List.of(1, 3), List.of(2)));

    System.out.println(exploration.run() + " states");

    assertThat(exploration.chosen()).as("every ballot's input can win").hasSize(3);
  }
}
