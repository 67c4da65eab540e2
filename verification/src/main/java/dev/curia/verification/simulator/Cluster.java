package dev.curia.verification.simulator;

import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.machine.Status;
import dev.curia.replication.model.Capacity;
import dev.curia.replication.model.Limits;
import dev.curia.replication.model.Settings;
import dev.curia.testkit.world.Dice;
import dev.curia.testkit.world.SimulatedVolume;
import dev.curia.testkit.world.Timeline;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The simulated machines, and the means to start, crash and wait for them. */
final class Cluster {
  static final long PATIENCE_MICROS = 25_000_000;
  private static final long MAX_POLL_MICROS = 20_000;
  private static final long STOP_MICROS = 10_000_000;

  final Timeline timeline = new Timeline();
  final Links links = new Links(this);
  final List<Watcher> watchers = new ArrayList<>();
  final List<Machine> machines = new ArrayList<>();
  final Dice dice;

  /** The members that a replica is told of when it starts. */
  final SortedMap<String, String> listed = new TreeMap<>();

  Weather weather;
  Limits limits = Limits.DEFAULT;
  Capacity capacity = Capacity.UNLIMITED;
  long quorumWaitMicros = 2 * PATIENCE_MICROS;
  @Nullable SimulatedWitness witness;

  /** Version 1 of the log does not stand a power cut that garbles whole sectors. */
  boolean garblesSectors;

  /** Whether a script founds a second cluster on purpose. */
  boolean expectsStrangers;

  private @Nullable Workload workload;

  Cluster(Dice dice, Weather weather) {
    this.dice = dice;
    this.weather = weather;
    for (int index = 0; index < Ids.MAX_REPLICAS; index++) {
      machines.add(new Machine(index, dice));
    }
  }

  /** Starts the first machines, blank. */
  void launch(int size, Workload program) {
    workload = program;
    List<Machine> founders = machines.subList(0, size);
    founders.forEach(machine -> listed.put(machine.name, machine.name));
    founders.forEach(this::start);
  }

  Workload workload() {
    return Objects.requireNonNull(workload);
  }

  Machine machine(String name) {
    return machines.get(name.charAt(0) - 'a');
  }

  List<Machine> inService() {
    List<Machine> found = new ArrayList<>(machines);
    found.removeIf(machine -> !machine.inService);
    return found;
  }

  /** The processes of the listed members. */
  List<Incarnation> incarnations() {
    List<Incarnation> incarnations = new ArrayList<>();
    for (Machine machine : machines) {
      if (machine.incarnation != null && listed.containsKey(machine.name)) {
        incarnations.add(machine.incarnation);
      }
    }
    return incarnations;
  }

  /** Puts the machine in service, and starts its process unless it runs. */
  void start(Machine machine) {
    machine.inService = true;
    if (machine.incarnation == null) {
      SortedMap<String, String> addresses =
          new TreeMap<>(machine.staleList == null ? listed : machine.staleList);
      addresses.put(machine.name, machine.name);
      Incarnation incarnation =
          new Incarnation(
              this,
              machine,
              new Settings(
                  machine.name,
                  addresses,
                  quorumWaitMicros,
                  quorumWaitMicros,
                  0,
                  "",
                  limits,
                  workload().capacity(machine, capacity),
                  Set.of(),
                  machine.release.version.curia()));
      machine.incarnation = incarnation;
      note(machine, "start");
      machine.volume.garbleSectors(garblesSectors ? limits.sectorBytes() : 0);
      incarnation.guard(() -> workload().open(incarnation));
      machine.stoppedCleanly = false;
    }
  }

  /** Ends the process. A killed one closes its connections, and leaves its writes in the cache. */
  void crash(Machine machine, boolean powerCut) {
    Incarnation incarnation = machine.incarnation;
    machine.incarnation = null;
    machine.volume.repair();
    if (powerCut) {
      machine.volume.cutPower();
    }
    if (incarnation == null) {
      return;
    }
    note(machine, powerCut ? "power cut" : "kill");
    if (!powerCut || dice.percent(50)) {
      machines.forEach(peer -> links.disconnect(peer, machine, dice.below(500)));
    }
    workload().ended(incarnation);
    watchers.forEach(watcher -> watcher.ended(incarnation));
  }

  /** Has the process stop cleanly, and then runs the step, unless it crashes first. */
  void stop(Machine machine, Runnable then) {
    Incarnation incarnation = machine.incarnation;
    if (incarnation != null) {
      note(machine, "asked to stop");
      long askedMicros = timeline.nowMicros();
      Runnable stopped =
          () -> {
            note(machine, "clean stop");
            crash(machine, dice.percent(50));
            // A replica gives up on a disk that stalls for long, and then has its log to replay.
            machine.stoppedCleanly = timeline.nowMicros() - askedMicros < STOP_MICROS;
            then.run();
          };
      incarnation.post(
          0,
          () ->
              incarnation
                  .node()
                  .shutDown(
                      "stopping",
                      () ->
                          timeline.after(
                              0,
                              () -> {
                                if (incarnation.isAlive()) {
                                  stopped.run();
                                }
                              })));
    }
  }

  /** Ends the process for good. */
  void retire(Machine machine) {
    machine.inService = false;
    crash(machine, true);
  }

  /** Ends the process and gives the machine a blank disk. */
  void wipe(Machine machine) {
    crash(machine, false);
    machine.volume = new SimulatedVolume(machine.name, dice);
    machine.tampered = false;
    machine.losses++;
    machine.stoppedCleanly = false;
    note(machine, "wipe");
  }

  void note(Machine machine, String what) {
    watchers.forEach(watcher -> watcher.happened(machine, what));
  }

  /** Runs until the condition holds, which it must within a generous time. */
  void await(String what, BooleanSupplier condition) {
    long start = timeline.nowMicros();
    for (long waited = 0; !condition.getAsBoolean(); waited = timeline.nowMicros() - start) {
      if (waited > PATIENCE_MICROS) {
        throw new Violation(
            "Liveness",
            incarnations().stream()
                .map(Cluster::describe)
                .collect(Collectors.joining("\n  ", "waited in vain until " + what + "\n  ", "")));
      }
      timeline.runFor(Math.min(MAX_POLL_MICROS, 1_000 + waited / 4));
    }
  }

  boolean isServing() {
    return incarnations().stream().allMatch(incarnation -> incarnation.node().serving());
  }

  /** Whether the live members have answered and run all that they know of, with equal results. */
  boolean isSettled() {
    List<Incarnation> incarnations = incarnations();
    if (!workload().isIdle() || !isServing()) {
      return false;
    }
    byte[] first = workload().state(incarnations.get(0));
    return incarnations.stream()
            .skip(1)
            .allMatch(incarnation -> Arrays.equals(first, workload().state(incarnation)))
        && incarnations.stream().allMatch(incarnation -> backlog(incarnation.node().status()) == 0);
  }

  private static long backlog(Status status) {
    return status.members().stream()
        .filter(member -> member.name().equals(status.name()))
        .mapToLong(member -> member.figures().backlog())
        .sum();
  }

  private static String describe(Incarnation incarnation) {
    Status status = incarnation.node().status();
    return "%s: epoch %d, backlog %d, %s, %s"
        .formatted(
            status.name(),
            status.epoch(),
            backlog(status),
            incarnation.node().isIdle() ? "idle" : "requests waiting",
            status.serving() ? "serving" : status.trouble());
  }
}
