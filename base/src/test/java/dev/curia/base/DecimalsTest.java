package dev.curia.base;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class DecimalsTest {
  @Test
  void theQuickRoundingGivesWhatTheExactOneDoes() {
    Random random = new Random(1);
    for (int i = 0; i < 300_000; i++) {
      double value = Math.pow(10, random.nextDouble(-1.99, 13.99)) * (i % 2 == 0 ? 1 : -1);
      // Also those at the edges of a power of two or ten, and exact halves.
      double edge = i % 3 == 0 ? Math.pow(10, 1 + i % 13) : Math.scalb(1.0, i % 52 - 6);
      for (double one :
          new double[] {
            value,
            Math.nextDown(edge),
            Math.nextUp(edge),
            edge + Math.scalb(edge, -random.nextInt(1, 53))
          }) {
        if (Math.abs(one) < 1e14) {
          assertThat(Decimals.roundedInLongs(one))
              .isEqualByComparingTo(Decimals.roundedExactly(one));
        }
      }
    }
  }
}
