package dev.curia.verification.simulator;

import dev.curia.replication.model.Capacity;
import dev.curia.replication.platform.Observer;
import dev.curia.testkit.world.Dice;
import dev.curia.testkit.world.Timeline;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** One run: a cluster forms, serves clients through a storm, and must then settle. */
public final class Simulation {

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
  private final Upgrades upgrades;
  private final Rot rot;

  /** A run whose seed also draws the number of replicas. */
  public Simulation(long seed, Profile profile) {
    this(seed, profile, Drawn.size(new Dice(~seed), profile));
  }

  /** A run that starts with this many replicas. */
  public Simulation(long seed, Profile profile, int size) {
    this.profile = profile;
    this.size = size;
    dice = new Dice(seed);
    calm = Drawn.calm(dice, profile);
    cluster = new Cluster(dice, calm);
    cluster.limits = Drawn.limits(dice, profile, size);
    cluster.capacity = seed % 3 == 0 ? Capacity.UNLIMITED : Capacity.of(4L << 30, 0);
    cluster.garblesSectors = profile != Profile.UPGRADE && dice.percent(50);
    if (dice.percent(20)) {
      cluster.quorumWaitMicros = dice.oneOf(5_000, 50_000, 300_000);
    }
    if (hasWitness()) {
      cluster.witness = new SimulatedWitness(cluster.timeline, dice);
    }
    storm = new Storm(dice, cluster.timeline, calm, size);
    saboteur = new Saboteur(cluster, storm, profile != Profile.LOCK, this::request);
    operator = new Operator(cluster);
    upgrades = new Upgrades(cluster);
    rot = new Rot(cluster, operator);
    watch(new Referee(profile != Profile.ORDERING));
    watch(saboteur);
    if (profile.changesMembers()) {
      watch(operator);
    }
  }

  private boolean hasWitness() {
    return switch (profile) {
      case WITNESS -> true;
      case MEMBERS -> dice.percent(25);
      case DAMAGE -> size == 2;
      case UPGRADE, LONG -> size == 2 && dice.percent(70);
      default -> false;
    };
  }

  /** Gives each process one more observer, made from its replica's name before it starts. */
  public Simulation observe(Function<String, Observer> observers) {
    return watch(incarnation -> observers.apply(incarnation.machine.name));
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
    if (profile == Profile.UPGRADE) {
      upgrades.install(size);
    }
    Workload workload = workload();
    cluster.launch(size, workload);
    if (dice.percent(92) || profile == Profile.LONG) {
      cluster.await("the cluster forms", cluster::isServing);
    }
    if (workload instanceof LockClients locks) {
      locks.spoilClocks(size);
    }
    // Replicas must have told each other of their links before any of them forwards.
    if (dice.percent(2) || profile == Profile.SEQUENCER) {
      cluster.timeline.runFor(REST_MICROS);
    }
    injectFaults();
    calmDown();
    if (workload instanceof ListClients clients
        && (!profile.changesMembers() || profile == Profile.LONG)) {
      Resumption.check(cluster, clients, longestRoundTripMicros());
    }
    if (profile == Profile.UPGRADE) {
      upgrades.finish();
    }
    if (profile.changesMembers()) {
      cluster.await("all members vote", operator::isWhole);
      cluster.await("removed replicas stop", operator::removedHaveStopped);
      if (workload instanceof ListClients clients) {
        dealAftermath(new Aftermath(cluster, operator, clients, (Calm) cluster.weather));
      }
      if (dice.percent(30)) {
        schedule(3, 2_000, this::request);
        cluster.timeline.runFor(dice.below(2_000));
        loseForGood(operator.isWhole() ? operator.tolerance() : 0);
        cluster.timeline.runFor(2_000);
      }
    }
    cluster.await("the replicas settle on one state", cluster::isSettled);
    cluster.workload().conclude(cluster.incarnations());
    cluster.await("the last requests finish", cluster::isSettled);
    cluster.workload().check();
    if (!profile.changesMembers() && cluster.incarnations().get(0).node().status().epoch() > 0) {
      throw new Violation("OneEpoch", "the epoch changed for no reason");
    }
  }

  private long longestRoundTripMicros() {
    return cluster.machines.stream()
        .mapToLong(machine -> 2 * calm.delayMicros(machine, machine, null))
        .max()
        .orElseThrow();
  }

  private void dealAftermath(Aftermath aftermath) {
    if (dice.percent(50)) {
      aftermath.replaceWitness();
    }
    if (profile == Profile.DAMAGE) {
      switch (dice.below(3)) {
        case 0 -> aftermath.rollBack();
        case 1 -> aftermath.rotAfterCleanStop(rot);
        default -> aftermath.corrupt();
      }
    } else if (!operator.earlierLists().isEmpty()) {
      aftermath.startWithOldOptions();
    }
  }

  private ListClients listClients() {
    ListClients clients = new ListClients(cluster, profile != Profile.ORDERING);
    // A replica that has lost its directory rightly hears news again.
    if (!profile.changesMembers() && cluster.dice.percent(20)) {
      clients.listeners = new Listeners(cluster);
    }
    clients.newerPercent = profile == Profile.UPGRADE ? 20 : 0;
    if (profile == Profile.LONG && dice.percent(30)) {
      cluster.links.bytesPerMilli = dice.oneOf(200, 1_000);
      clients.largeBytes = dice.oneOf(20_000, 100_000);
    }
    return clients;
  }

  private Workload workload() {
    return switch (profile) {
      case REDIS -> new RedisClients(cluster);
      case LOCK -> new LockClients(cluster);
      case ETCD -> new EtcdClients(cluster);

      default -> listClients();
    };
  }

  private void injectFaults() {
    long micros =
        switch (profile) {
          case ORDERING -> (long) storm.unitMicros() * dice.oneOf(40, 100, 200, 400);
          case LONG -> dice.between(3_000_000, 14_000_000);
          case CHECKPOINTS, MEMBERS, REDIS, LOCK, DAMAGE, UPGRADE, ETCD ->
              dice.oneOf(100_000, 400_000, 900_000);
          case SEQUENCER -> dice.oneOf(400_000, 900_000, 1_500_000);
          case WITNESS -> dice.oneOf(600_000, 1_200_000, 2_500_000);
        };
    micros += 8 * calm.delayMicros(cluster.machine("a"), cluster.machine("b"), null);
    cluster.weather = storm;
    saboteur.begin(micros, profile == Profile.LONG ? 4 : 1);
    if (profile == Profile.LONG) {
      // Mostly a trickle from start to end, and sometimes a second of hundreds.
      schedule(dice.oneOf(20, 60), micros, this::request);
      long start = dice.between(0, micros - 1_000_000);
      int flood = dice.percent(5) ? 400 : 0;
      cluster.timeline.after(start, () -> schedule(flood, 1_000_000, this::request));
    }
    if (profile == Profile.SEQUENCER) {
      schedule(dice.oneOf(20, 60), micros, this::request);
    }
    for (int bursts = profile == Profile.ORDERING ? 1 : dice.oneOf(1, 2, 4); bursts > 0; bursts--) {
      long span = Math.min(micros / 2, (long) storm.unitMicros() * dice.oneOf(5, 25, 80));
      int requests = dice.percent(3) ? 30 : 3 + dice.below(4);
      long start = profile == Profile.ORDERING ? 0 : dice.between(0, micros - span);
      cluster.timeline.after(start, () -> schedule(requests, span, this::request));
    }
    scheduleOperations(micros);
    if (cluster.witness != null) {
      cluster.witness.behave(dice.oneOf(0, 0, 30), dice.oneOf(1_000, 30_000, 300_000));
    }
    cluster.timeline.runFor(micros);
  }

  private void scheduleOperations(long micros) {
    boolean keepsMembers =
        !profile.changesMembers()
            || profile == Profile.LOCK
            || profile == Profile.DAMAGE
            || profile == Profile.LONG;
    if (profile == Profile.UPGRADE) {
      keepsMembers = dice.percent(50);
      schedule(dice.below(2 * size + 1), micros, upgrades::step);
      schedule(keepsMembers ? dice.below(2) : 0, micros, upgrades::stepBack);
    }
    if (profile.changesMembers()) {
      // A wipe near the end of a long storm would be timed as a part of the resumption.
      schedule(
          dice.below(profile == Profile.MEMBERS ? 3 : 2),
          profile == Profile.LONG ? micros / 2 : micros,
          operator::wipeOne);
    }
    if (!keepsMembers) {
      schedule(dice.below(profile == Profile.MEMBERS ? 4 : 3), micros, operator::changeMembers);
      schedule(dice.below(2), micros, operator::useStaleList);
    }
    if (profile == Profile.DAMAGE) {
      schedule(1 + dice.below(3), micros, rot::strike);
    }
    if (profile == Profile.WITNESS && dice.percent(25)) {
      schedule(1, micros / 2, operator::killWitness);
    }
  }

  private void schedule(int times, long withinMicros, Runnable action) {
    for (int i = 0; i < times; i++) {
      cluster.timeline.after(dice.between(0, withinMicros), action);
    }
  }

  private void request() {
    List<Incarnation> incarnations = new ArrayList<>();
    cluster.machines.stream()
        .filter(m -> m.incarnation != null)
        .forEach(m -> incarnations.add(m.incarnation));
    if (!incarnations.isEmpty()) {
      cluster.workload().request(dice.oneOf(incarnations));
    }
  }

  /** Faults stop. With fixed members, a minority stays dead, unless the cluster never formed. */
  private void calmDown() {
    cluster.weather = new Calm(calm.oneWayMicros(), calm.syncMicros(), Drawn.TIMER_LAG_MICROS);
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
