package dev.curia.diskpaxos.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SimulationTest {
  @Test
  void everySeedIsSafeAndEndsWithProgress() {
    long firstSeed = Long.getLong("curia.seed", 0);

    assertThat(Simulation.campaign(firstSeed, Integer.getInteger("curia.runs", 1000)))
        .containsExactly(Rarity.values());
  }

  @Test
  void aSeedRepeatsItsRun() {
    for (long seed = 0; seed < 10; seed++) {
      assertThat(new Simulation(seed).run().trace()).isEqualTo(new Simulation(seed).run().trace());
    }
  }
}
