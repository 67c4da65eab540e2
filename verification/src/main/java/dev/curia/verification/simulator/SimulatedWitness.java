package dev.curia.verification.simulator;

import dev.curia.replication.node.Platform;
import java.util.TreeMap;
import java.util.function.LongConsumer;

/** One write-once register for each epoch. An offer that got no answer may still win, and late. */
final class SimulatedWitness {
  private static final long STORE_ID = 77;

  private final Timeline timeline;
  private final Dice dice;
  private final TreeMap<Long, Long> registers = new TreeMap<>();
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

  boolean hasEnded(long epoch) {
    return registers.containsKey(epoch);
  }

  Platform.Witness reachedFrom(Life life) {
    SimulatedVolume disk = life.machine.volume;
    return new Platform.Witness() {
      @Override
      public void probe(LongConsumer answer) {
        long id = dice.percent(silencePercent) ? SILENT : STORE_ID;
        life.post(delay(), () -> answer.accept(id));
      }

      @Override
      public void agree(long store, long cluster, long epoch, long value, LongConsumer answer) {
        boolean silent = dice.percent(silencePercent);
        if (silent) {
          life.post(delay(), () -> answer.accept(SILENT));
        }
        timeline.after(
            delay(),
            () -> {
              // A replica that wins and is then lost for good leaves its cluster down, by design.
              boolean lost = !life.machine.inService || !disk.equals(life.machine.volume);
              long agreed = lost || (silent && dice.percent(50)) ? SILENT : offer(epoch, value);
              if (!silent) {
                life.post(delay(), () -> answer.accept(agreed));
              }
            });
      }
    };
  }

  /** The real store keeps only the latest epoch of a cluster. */
  private long offer(long epoch, long value) {
    return registers.higherKey(epoch) != null
        ? Platform.Witness.OVERTAKEN
        : registers.computeIfAbsent(epoch, first -> value);
  }

  private long delay() {
    return dice.between(100, slowestMicros);
  }
}
