package dev.curia.verification.simulator;

import dev.curia.replication.platform.Platform;
import dev.curia.testkit.world.Dice;
import dev.curia.testkit.world.Timeline;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongConsumer;

/**
 * One write-once register for each epoch of each name. An offer that got no answer may still win,
 * and late. The store may die for good, and be replaced by an empty one.
 */
final class SimulatedWitness {
  private final Timeline timeline;
  private final Dice dice;
  private final Map<Long, TreeMap<Long, Long>> registers = new HashMap<>();
  private long storeId = 77;
  private boolean dead;
  private int silencePercent;
  private int slowestMicros = 1_000;

  SimulatedWitness(Timeline timeline, Dice dice) {
    this.timeline = timeline;
    this.dice = dice;
  }

  void behave(int newSilencePercent, int newSlowestMicros) {
    silencePercent = newSilencePercent;
    slowestMicros = newSlowestMicros;
  }

  void die() {
    dead = true;
  }

  void replace() {
    dead = false;
    storeId++;
    registers.clear();
  }

  boolean isDead() {
    return dead;
  }

  long storeId() {
    return storeId;
  }

  /** Whether the register of a cluster's epoch has a value. Only clusters have odd names. */
  boolean hasEnded(long epoch) {
    return registers.entrySet().stream()
        .anyMatch(named -> named.getKey() % 2 != 0 && named.getValue().containsKey(epoch));
  }

  Platform.Witness reachedFrom(Incarnation incarnation) {
    return new Platform.Witness() {
      @Override
      public void probe(LongConsumer answer) {
        long id = dead || dice.percent(silencePercent) ? SILENT : storeId;
        incarnation.post(delay(), () -> answer.accept(id));
      }

      @Override
      public void agree(long store, long name, long epoch, long value, LongConsumer answer) {
        int losses = incarnation.machine.losses;
        boolean silent = dice.percent(silencePercent);
        if (silent) {
          incarnation.post(delay(), () -> answer.accept(SILENT));
        }
        timeline.after(
            delay(),
            () -> {
              // A replica that wins and is then lost for good leaves its cluster down, by design.
              boolean lost = !incarnation.machine.inService || losses != incarnation.machine.losses;
              boolean fails = lost || dead || store != storeId || (silent && dice.percent(50));
              long agreed = fails ? SILENT : offer(name, epoch, value);
              if (!silent) {
                incarnation.post(delay(), () -> answer.accept(agreed));
              }
            });
      }
    };
  }

  /** The real store keeps only the latest epoch of a name. */
  private long offer(long name, long epoch, long value) {
    TreeMap<Long, Long> named = registers.computeIfAbsent(name, first -> new TreeMap<>());
    return named.higherKey(epoch) != null
        ? Platform.Witness.OVERTAKEN
        : named.computeIfAbsent(epoch, first -> value);
  }

  private long delay() {
    return dice.between(100, slowestMicros);
  }
}
