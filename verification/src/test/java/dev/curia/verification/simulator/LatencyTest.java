package dev.curia.verification.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a write waits for, in simulated time, which no load on the machine can change. */
class LatencyTest {
  @Test
  void clientsOfAllReplicasShareOneSync() {
    long syncMicros = 1_000;
    var writes = new TimedWrites(3, 0, new Calm((_, _) -> 30, syncMicros, 0));

    assertThat(writes.measureClosedLoop(500_000, 200).mean()).isBetween(1.0, 1.3);
  }

  @ParameterizedTest
  @CsvSource({"0, 70", "30, 85", "100, 110"})
  void threeSitesAreNeverFarBehindTheBestLeader(int conflictPercent, double mostMillis) {
    var writes = TimedWrites.onLongLinks(LatencyTables.THREE_ROUND_TRIPS, conflictPercent);

    assertThat(writes.measure(4).mean()).isBetween(66.0, mostMillis);
  }

  @Test
  void fiveSitesAreWithinThreeTenthsOfTheBestLeader() {
    var writes = TimedWrites.onLongLinks(LatencyTables.FIVE_ROUND_TRIPS, 100);

    assertThat(writes.measure(20).mean()).isBetween(175.0, 1.3 * 175);
  }

  @Test
  void equalLinksHaveNoSequencer() {
    int[][] equal = {{0, 60, 60}, {60, 0, 60}, {60, 60, 0}};

    assertThat(TimedWrites.onLongLinks(equal, 100).measure(1).forwardedPercent()).isZero();
  }
}
