package dev.curia.verification.simulator;

import dev.curia.replication.caesar.Ids;
import dev.curia.replication.node.Limits;
import dev.curia.replication.node.Observer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** One run: a cluster forms, serves clients through a storm, and must then settle. */
public final class Simulation {
  /** The most that leaves a node's timers working as usual. */
  private static final int TIMER_LAG_MICROS = 19_000;

  /** With less than this for each replica, barriers alone would call for more checkpoints. */
  private static final long BARRIER_WEIGHT = 1_300;

  /** Long enough for idle replicas to slow their heartbeats. */
  private static final long REST_MICROS = 1_200_000;

  private final Profile profile;
  private final int size;
  private final Dice dice;
  private final Calm calm;
  private final Cluster cluster;
  private final Storm storm;
  private final Saboteur saboteur;
  private final Operator operator;

  /** A run whose seed also draws the number of replicas. */
  public Simulation(long seed, Profile profile) {
    this(seed, profile, drawSize(new Dice(~seed), profile));
  }

  /** A run that starts with this many replicas. */
  public Simulation(long seed, Profile profile, int size) {
    this.profile = profile;
    this.size = size;
    dice = new Dice(seed);
    calm = drawCalm();
    cluster = new Cluster(dice, calm);
    cluster.limits = drawLimits();
    if (dice.percent(20)) {
      cluster.quorumWaitMicros = dice.oneOf(5_000, 50_000, 300_000);
    }
    if (profile == Profile.WITNESS || (profile == Profile.MEMBERS && dice.percent(25))) {
      cluster.witness = new SimulatedWitness(cluster.timeline, dice);
    }
    storm = new Storm(dice, cluster.timeline, calm, size);
    saboteur = new Saboteur(cluster, storm, profile != Profile.LOCK, this::request);
    operator = new Operator(cluster);
    watch(new Referee(profile != Profile.ORDERING));
    watch(saboteur);
    if (profile.changesMembers()) {
      watch(operator);
    }
  }

  private static int drawSize(Dice dice, Profile profile) {
    if (profile == Profile.WITNESS) {
      return 2;
    } else if (profile == Profile.LOCK) {
      return dice.oneOf(3, 3, 3, 4, 5);
    }
    return dice.percent(90) ? dice.oneOf(2, 3, 3, 3, 3, 3, 3, 4, 5, 5) : dice.oneOf(1, 1, 4, 6, 7);
  }

  private Calm drawCalm() {
    int linkMicros = dice.percent(80) ? 100 : dice.oneOf(6_000, 6_000, 6_000, 30_000);
    long[] spokes = new long[Ids.MAX_REPLICAS];
    for (int i = 0; i < spokes.length; i++) {
      spokes[i] = dice.between(linkMicros / 3, linkMicros);
    }
    return new Calm(
        (from, to) -> spokes[from.index] + spokes[to.index],
        dice.oneOf(20, 100, 500),
        dice.percent(profile == Profile.ORDERING ? 50 : 85) ? TIMER_LAG_MICROS : 0);
  }

  private Limits drawLimits() {
    return new Limits(
        dice.oneOf(1, 1, 30, 1 << 20),
        dice.oneOf(1, 3, 64, 64),
        dice.percent(5) ? 600 : 1 << 20,
        dice.percent(5) ? 100 : 1 << 20,
        dice.oneOf(0, 1 << 20),
        // Only long runs of ids fill a page of records, and only a checkpoint drops one.
        profile != Profile.ORDERING && dice.percent(1) ? 100 : dice.oneOf(1, 2, 4, 4, 8),
        dice.percent(3) ? 1 << 17 : dice.oneOf(128, 512, 2048),
        profile == Profile.ORDERING ? 1L << 40 : BARRIER_WEIGHT * (size + dice.oneOf(0, 2, 8)),
        dice.oneOf(24, 100, 4096),
        Limits.DEFAULT.voteDelayMicros());
  }

  /** Gives each process one more observer, made from its replica's name before it starts. */
  public Simulation observe(Function<String, Observer> observers) {
    return watch(life -> observers.apply(life.machine.name));
  }

  Simulation watch(Watcher watcher) {
    cluster.watchers.add(watcher);
    return this;
  }

  /** Runs to the end, or throws a {@link Violation}. */
  public void run() {
    if (dice.percent(30)) {
      cluster.machines.forEach(machine -> machine.clockErrorMicros = dice.between(-5_000, 5_000));
    }
    if (profile == Profile.LOCK) {
      cluster.machines.get(dice.below(size)).clockErrorMicros =
          dice.oneOf(-1, 1) * Saboteur.HOUR_MICROS;
    }
    cluster.launch(size, workload());
    if (dice.percent(92)) {
      cluster.await("the cluster forms", cluster::isServing);
    }
    if (dice.percent(2)) {
      cluster.timeline.runFor(REST_MICROS);
    }
    rage();
    calmDown();
    if (profile.changesMembers()) {
      cluster.await("all members vote", operator::isWhole);
      cluster.await("removed replicas stop", operator::hasSeenOffTheRemoved);
      if (dice.percent(30)) {
        schedule(3, 2_000, this::request);
        cluster.timeline.runFor(dice.below(2_000));
        loseForGood(operator.isWhole() ? operator.tolerance() : 0);
        cluster.timeline.runFor(2_000);
      }
    }
    cluster.await("the replicas settle on one state", cluster::isSettled);
    cluster.workload().conclude(cluster.lives());
    cluster.await("the last requests finish", cluster::isSettled);
    cluster.workload().check();
  }

  private Workload workload() {
    return switch (profile) {
      case REDIS -> new RedisClients(cluster);
      case LOCK -> new LockClients(cluster);
      default -> new ListClients(cluster, profile != Profile.ORDERING);
    };
  }

  private void rage() {
    long micros =
        switch (profile) {
          case ORDERING -> (long) storm.unitMicros() * dice.oneOf(40, 100, 200, 400);
          case CHECKPOINTS, MEMBERS, REDIS, LOCK -> dice.oneOf(100_000, 400_000, 900_000);
          case WITNESS -> dice.oneOf(600_000, 1_200_000, 2_500_000);
        };
    micros += 8 * calm.delayMicros(cluster.machine("a"), cluster.machine("b"), null);
    cluster.weather = storm;
    saboteur.begin(micros);
    for (int bursts = profile == Profile.ORDERING ? 1 : dice.oneOf(1, 2, 4); bursts > 0; bursts--) {
      long span = Math.min(micros / 2, (long) storm.unitMicros() * dice.oneOf(5, 25, 80));
      int requests = dice.percent(3) ? 30 : 3 + dice.below(4);
      long start = profile == Profile.ORDERING ? 0 : dice.between(0, micros - span);
      cluster.timeline.after(start, () -> schedule(requests, span, this::request));
    }
    if (profile.changesMembers()) {
      schedule(dice.below(profile == Profile.MEMBERS ? 3 : 2), micros, operator::wipeOne);
    }
    // With fewer than three members, no majority of good clocks would be left.
    if (profile.changesMembers() && profile != Profile.LOCK) {
      schedule(dice.below(profile == Profile.MEMBERS ? 4 : 3), micros, operator::changeMembers);
    }
    if (cluster.witness != null) {
      cluster.witness.behave(dice.oneOf(0, 0, 30), dice.oneOf(1_000, 30_000, 300_000));
    }
    cluster.timeline.runFor(micros);
  }

  private void schedule(int times, long withinMicros, Runnable action) {
    for (int i = 0; i < times; i++) {
      cluster.timeline.after(dice.between(0, withinMicros), action);
    }
  }

  private void request() {
    List<Life> lives = new ArrayList<>();
    cluster.machines.stream().filter(m -> m.life != null).forEach(m -> lives.add(m.life));
    if (!lives.isEmpty()) {
      cluster.workload().request(dice.oneOf(lives));
    }
  }

  /** Faults stop. With fixed members, a minority stays dead, unless the cluster never formed. */
  private void calmDown() {
    cluster.weather = new Calm(calm.oneWayMicros(), calm.syncMicros(), TIMER_LAG_MICROS);
    if (cluster.witness != null) {
      cluster.witness.behave(0, 1_000);
    }
    if (!profile.changesMembers() && cluster.inService().stream().allMatch(Simulation::isFounded)) {
      loseForGood(dice.percent(60) ? (size - 1) / 2 : dice.below((size + 1) / 2));
    }
    for (Machine machine : cluster.inService()) {
      machine.volume.repair();
      cluster.start(machine);
    }
  }

  private static boolean isFounded(Machine machine) {
    return machine.volume.list().contains("checkpoint");
  }

  private void loseForGood(int count) {
    List<String> names = new ArrayList<>(cluster.listed.keySet());
    for (int i = 0; i < count; i++) {
      Machine machine = cluster.machine(names.remove(dice.below(names.size())));
      cluster.note(machine, "death");
      cluster.retire(machine);
    }
  }

  Timeline timeline() {
    return cluster.timeline;
  }

  @Override
  public String toString() {
    return "%d replicas, %s, %s".formatted(size, storm, cluster.limits);
  }
}
