package dev.curia.diskpaxos.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.diskpaxos.simulation.Exploration.Writes;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("untimed")
class ExplorationIT {
  @Test
  void twoProcessesWithTwoBallotsEachKeepTheInvariantsInEveryState() {
    Exploration exploration = new Exploration(Writes.TIMELY, List.of(List.of(1, 3), List.of(2, 4)));

    System.out.println(exploration.run() + " states");

    assertThat(exploration.chosen()).as("every ballot's input can win").hasSize(4);
  }
}
