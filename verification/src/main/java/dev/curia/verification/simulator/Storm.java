package dev.curia.verification.simulator;

import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.caesar.model.Message;
import dev.curia.replication.wire.PeerMessage;
import dev.curia.testkit.world.Dice;
import dev.curia.testkit.world.Timeline;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Hostile weather, of a kind that each seed draws anew.
 *
 * <p>Heartbeats travel at the links' own speed, which keeps the replicas' timers short. The
 * protocol's messages are delayed one by one, and so race with the recoveries that they cause.
 */
final class Storm implements Weather {
  private enum Aim {
    /** Whole frames, with a little jitter. */
    NONE,
    /** Any message may be very late. */
    STRAGGLERS,
    /** One-way links stall and clear. */
    STALLS,
    /** Each ballot has replicas that it reaches early, and others that it reaches late. */
    FAVOURITES,
    /** Each round reaches just enough replicas in time, and a decision hardly any. */
    BARE_QUORUMS
  }

  private final Dice dice;
  private final Timeline timeline;
  private final Calm calm;
  private final int size;
  private final long salt;
  private final Aim aim;
  private final int unitMicros;
  private final int lossPercent;
  private final int repeatPercent;
  private final int latePercent;
  private final int lateProposalPercent;
  private final int lateDecisionPercent;
  private final int slowDiskPercent;
  private final int fileSlowness;
  private final int busyPercent;
  private final int spellMicros;
  private final long[][] cutUntilMicros = new long[Ids.MAX_REPLICAS][Ids.MAX_REPLICAS];
  private final long[] stalledUntilMicros = new long[Ids.MAX_REPLICAS];
  private final boolean cutsLose;

  Storm(Dice dice, Timeline timeline, Calm calm, int size) {
    this.dice = dice;
    this.timeline = timeline;
    this.calm = calm;
    this.size = size;
    salt = dice.seed();
    aim = dice.percent(25) ? Aim.BARE_QUORUMS : dice.oneOf(List.of(Aim.values()));
    unitMicros = dice.oneOf(100, 300, 300, 1000);
    lossPercent = dice.oneOf(0, 0, 3, 15);
    repeatPercent = dice.oneOf(0, 0, 10);
    latePercent = dice.oneOf(10, 25, 45);
    lateProposalPercent = dice.oneOf(0, 0, 40);
    lateDecisionPercent = dice.oneOf(0, 0, 50, 90);
    slowDiskPercent = dice.oneOf(0, 15, 50);
    fileSlowness = slowDiskPercent == 0 ? dice.oneOf(1, 30, 100) : 1;
    busyPercent = dice.oneOf(0, 0, 30);
    spellMicros = unitMicros * dice.oneOf(8, 20, 60);
    cutsLose = dice.percent(50);
  }

  /** The time that a prompt message takes, roughly. Faults are timed in these units. */
  int unitMicros() {
    return unitMicros;
  }

  void cut(Machine from, Machine to, long micros) {
    cutUntilMicros[from.index][to.index] = timeline.nowMicros() + micros;
  }

  void stallDisk(Machine machine, long micros) {
    stalledUntilMicros[machine.index] = timeline.nowMicros() + micros;
  }

  @Override
  public boolean singlesOut(PeerMessage message) {
    return aim != Aim.NONE
        && (message instanceof PeerMessage.Ordering ordering
            ? !(ordering.message() instanceof Message.Progress)
            : !(message instanceof PeerMessage.Heartbeat
                || message instanceof PeerMessage.PeerInfo
                || message instanceof PeerMessage.Placement));
  }

  @Override
  public long delayMicros(Machine from, Machine to, @Nullable PeerMessage message) {
    long cutMicros = cutUntilMicros[from.index][to.index] - timeline.nowMicros();
    if (dice.percent(lossPercent) || (cutMicros > 0 && cutsLose)) {
      return LOST;
    }
    long micros =
        Math.max(0, cutMicros) + calm.delayMicros(from, to, null) + dice.below(unitMicros);
    if (message instanceof PeerMessage.Ordering ordering) {
      return micros + dice.below(2 * unitMicros) + detour(from, to, ordering.message());
    }
    return micros + (dice.percent(message == null ? 1 : latePercent) ? late() : 0);
  }

  private long detour(Machine from, Machine to, Message message) {
    if (message instanceof Message.Propose propose
        && fixed(100, propose.id(), -1, -1) < lateProposalPercent) {
      // So that it arrives under commands that have been decided meanwhile.
      return unitMicros * (10L + fixed(80, propose.id(), -2, -2)) + (dice.percent(30) ? late() : 0);
    }
    if (message instanceof Message.Stable && dice.percent(lateDecisionPercent)) {
      return 30L * unitMicros + late();
    }
    return switch (aim) {
      case NONE, STRAGGLERS -> dice.percent(latePercent) ? late() : 0;
      case STALLS -> stall(from, to);
      case FAVOURITES -> favour(from, to, Round.of(message));
      case BARE_QUORUMS -> isInQuorum(from, to, Round.of(message)) ? 0 : late();
    };
  }

  private long stall(Machine from, Machine to) {
    long first = timeline.nowMicros() / spellMicros;
    long spell = first;
    while (fixed(100, spell, from.index, to.index) < latePercent + 15) {
      spell++;
    }
    return spell == first ? 0 : spell * spellMicros - timeline.nowMicros();
  }

  private long favour(Machine from, Machine to, Round round) {
    Machine far = round.kind() == Round.Kind.ANSWER ? from : to;
    long period = timeline.nowMicros() / (4L * spellMicros);
    int rank = fixed(6, round.id() * 64 + round.ballot(), far.index, period);
    return rank < 3 ? 0 : (long) unitMicros * (8 << (2 * (rank - 3)));
  }

  private boolean isInQuorum(Machine from, Machine to, Round round) {
    if (round.kind() == Round.Kind.ANSWER || size == 1) {
      return !dice.percent(10);
    }
    int phase = round.kind().name().hashCode();
    int draw = fixed(10, round.id(), round.ballot(), phase);
    int reached = draw % size;
    if (round.kind() != Round.Kind.DECISION && draw < 8) {
      reached = draw < 6 ? size / 2 : Math.max(size / 2, size - 2);
    }
    int turn = fixed(size - 1, ~round.id(), round.ballot(), phase);
    return (Math.floorMod(to.index - from.index, size) + turn) % (size - 1) < reached;
  }

  private long late() {
    return (long) unitMicros * (10 + dice.below(dice.percent(50) ? 60 : 400));
  }

  /** A number below the bound that is the same whenever the arguments are. */
  private int fixed(int bound, long first, long second, long third) {
    return new Dice(salt + ((first * 1_000_003 + second) * 1_000_003 + third)).below(bound);
  }

  @Override
  public boolean repeats() {
    return dice.percent(repeatPercent);
  }

  @Override
  public long diskMicros(Machine machine, boolean ofLog) {
    long stalled = Math.max(0, stalledUntilMicros[machine.index] - timeline.nowMicros());
    int units = dice.percent(slowDiskPercent) ? dice.oneOf(10, 30, 100) : 1;
    return stalled
        + calm.syncMicros()
        + dice.below(units * unitMicros * (ofLog ? 1 : fileSlowness));
  }

  @Override
  public long turnMicros() {
    return dice.percent(busyPercent) ? dice.below(3 * unitMicros) : 0;
  }

  @Override
  public long batchMicros() {
    return dice.percent(busyPercent) ? dice.below(3_000) : 0;
  }

  @Override
  public long timerLagMicros() {
    return calm.timerLagMicros();
  }

  @Override
  public String toString() {
    return "aim %s, unit %d us, %d%% lost, %d%% repeated"
        .formatted(aim, unitMicros, lossPercent, repeatPercent);
  }
}
