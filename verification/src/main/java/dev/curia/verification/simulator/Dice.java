package dev.curia.verification.simulator;

import java.util.List;
import java.util.SplittableRandom;

/** The only source of chance in a run. */
final class Dice {
  private final SplittableRandom random;

  Dice(long seed) {
    random = new SplittableRandom(seed);
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  /** Both ends are possible. */
  long between(long least, long most) {
    return random.nextLong(least, most + 1);
  }

  boolean percent(int chance) {
    return chance > 0 && below(100) < chance;
  }

  int oneOf(int... choices) {
    return choices[below(choices.length)];
  }

  <T> T oneOf(List<T> choices) {
    return choices.get(below(choices.size()));
  }

  long seed() {
    return random.nextLong();
  }
}
