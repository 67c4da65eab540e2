package dev.curia.testkit.world;

import java.util.List;
import java.util.SplittableRandom;

/** The only source of chance in a run. */
public final class Dice {
  private final SplittableRandom random;

  public Dice(long seed) {
    random = new SplittableRandom(seed);
  }

  public int below(int bound) {
    return random.nextInt(bound);
  }

  /** Both ends are possible. */
  public long between(long least, long most) {
    return random.nextLong(least, most + 1);
  }

  public boolean percent(int chance) {
    return chance > 0 && below(100) < chance;
  }

  public int oneOf(int... choices) {
    return choices[below(choices.length)];
  }

  public <T> T oneOf(List<T> choices) {
    return choices.get(below(choices.size()));
  }

  public long seed() {
    return random.nextLong();
  }
}
