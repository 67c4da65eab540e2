package dev.curia.verification.simulator;

import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.model.Limits;
import dev.curia.testkit.world.Dice;
import java.util.Arrays;

/** The sizes and the calm weather that a seed draws. */
final class Drawn {
  /** The most that leaves a node's timers working as usual. */
  static final int TIMER_LAG_MICROS = 19_000;

  /** With less than this for each replica, barriers alone would call for more checkpoints. */
  private static final long BARRIER_WEIGHT = 2_000;

  private Drawn() {}

  static int size(Dice dice, Profile profile) {
    return switch (profile) {
      case WITNESS -> 2;
      case LOCK -> dice.oneOf(3, 3, 3, 4, 5);
      case DAMAGE -> dice.oneOf(2, 3, 3, 3, 3, 4, 5);
      case SEQUENCER -> dice.oneOf(3, 3, 3, 4, 5);
      case LONG -> dice.oneOf(2, 3, 3, 3, 3, 3, 5);
      default ->
          dice.percent(90) ? dice.oneOf(2, 3, 3, 3, 3, 3, 3, 4, 5, 5) : dice.oneOf(1, 1, 4, 6, 7);
    };
  }

  static Calm calm(Dice dice, Profile profile) {
    int linkMicros = dice.percent(80) ? 100 : dice.oneOf(6_000, 6_000, 6_000, 30_000);
    long[] spokes = new long[Ids.MAX_REPLICAS];
    for (int i = 0; i < spokes.length; i++) {
      spokes[i] = dice.between(linkMicros / 3, linkMicros);
    }
    if (profile == Profile.SEQUENCER) {
      Arrays.setAll(spokes, _ -> dice.between(5_000, 10_000));
      spokes[dice.below(3)] = 0;
    }
    return new Calm(
        (from, to) -> spokes[from.index] + spokes[to.index],
        dice.oneOf(20, 100, 500),
        dice.percent(profile == Profile.ORDERING ? 50 : 85) ? TIMER_LAG_MICROS : 0);
  }

  static Limits limits(Dice dice, Profile profile, int size) {
    boolean isLong = profile == Profile.LONG;
    return new Limits(
        dice.oneOf(1, 1, 30, 1 << 20),
        dice.oneOf(1, 3, 64, 64),
        dice.percent(5) ? 600 : 1 << 22,
        dice.percent(5) && !isLong ? 100 : 1 << 22,
        dice.oneOf(0, 1 << 20),
        // Only long runs of ids fill a page of records, and only a checkpoint drops one.
        profile != Profile.ORDERING && dice.percent(isLong ? 20 : 1)
            ? 100
            : dice.oneOf(1, 2, 4, 4, 8),
        dice.percent(3) ? 1 << 17 : dice.oneOf(256, 1024, 2048),
        profile == Profile.ORDERING
            ? 1L << 40
            : BARRIER_WEIGHT
                * (size + dice.oneOf(0, 2, 8))
                * (isLong ? dice.oneOf(1, 10, 1000) : 1),
        isLong ? 4096 : dice.oneOf(24, 100, 4096),
        Limits.DEFAULT.voteDelayMicros(),
        dice.oneOf(16, 64),
        // A storm is often shorter than the real waits for peers, and would be spent in them.
        isLong ? Limits.DEFAULT.listenMicros() : 0,
        isLong ? Limits.DEFAULT.rollCallMicros() : dice.oneOf(0, 0, 3_000),
        profile == Profile.ORDERING || dice.percent(50)
            ? Limits.DEFAULT.auditMicros() * 1_000
            : 400_000);
  }

  /** These limits, with the real waits for peers. */
  static Limits patient(Limits limits) {
    return new Limits(
        limits.batchBytes(),
        limits.batchSlots(),
        limits.queuedBytes(),
        limits.unsyncedBytes(),
        limits.residentBytes(),
        limits.reservation(),
        limits.segmentBytes(),
        limits.checkpointBytes(),
        limits.chunkBytes(),
        limits.voteDelayMicros(),
        limits.sectorBytes(),
        Limits.DEFAULT.listenMicros(),
        Limits.DEFAULT.rollCallMicros(),
        limits.auditMicros());
  }
}
