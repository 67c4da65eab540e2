package dev.curia.verification.simulator;

import dev.curia.testkit.world.Dice;
import java.util.Comparator;
import java.util.List;

/** Takes a cluster from release to release, one replica at a time, and sometimes back. */
final class Upgrades {
  private final Cluster cluster;
  private final Dice dice;

  Upgrades(Cluster cluster) {
    this.cluster = cluster;
    this.dice = cluster.dice;
  }

  /** Chooses what each machine starts with. One that is added later runs the latest. */
  void install(int founders) {
    Release oldest = dice.percent(75) ? Release.FIRST : Release.CURRENT;
    for (Machine machine : cluster.machines) {
      machine.release =
          machine.index < founders && (machine.index == 0 || dice.percent(80))
              ? oldest
              : Release.NEXT_MACHINE;
    }
  }

  void step() {
    Machine machine = dice.oneOf(cluster.inService());
    // Founders record a version, and cannot agree if their releases change meanwhile.
    if (machine.incarnation == null
        || cluster.incarnations().stream()
            .anyMatch(incarnation -> incarnation.node().status().cluster() == 0)
        || cluster.incarnations().size() < cluster.listed.size()) {
      return;
    }
    List<Release> all = List.of(Release.values());
    int newest = all.size() - 1;
    int next = Math.min(all.indexOf(machine.release) + 1, newest);
    switchTo(machine, all.get((int) dice.between(next, newest)));
  }

  /** Goes back to the release of the oldest member. The members must never have changed. */
  void stepBack() {
    Release oldest =
        cluster.inService().stream()
            .map(machine -> machine.release)
            .min(Comparator.naturalOrder())
            .orElseThrow();
    Machine machine = dice.oneOf(cluster.inService());
    if (machine.release != oldest
        && machine.incarnation != null
        && machine.incarnation.node().status().cluster() != 0
        && cluster.incarnations().stream()
            .allMatch(incarnation -> incarnation.node().status().cluster() != 0)) {
      cluster.note(machine, "downgrade");
      machine.release = oldest;
      cluster.crash(machine, false);
      cluster.start(machine);
    }
  }

  private void switchTo(Machine machine, Release release) {
    if (machine.release == release) {
      return;
    }
    cluster.note(machine, "upgrade");
    machine.release = release;
    if (dice.percent(50)) {
      cluster.stop(machine, () -> cluster.start(machine));
    } else {
      cluster.crash(machine, dice.percent(50));
      cluster.start(machine);
    }
  }

  /** Upgrades all that are left, and waits for the cluster's version to follow. */
  void finish() {
    cluster.await(
        "every replica has a cluster",
        () ->
            cluster.incarnations().stream()
                .allMatch(incarnation -> incarnation.node().status().cluster() != 0));
    cluster.inService().forEach(machine -> switchTo(machine, Release.NEXT_MACHINE));
    cluster.await(
        "the version has risen",
        () ->
            cluster.incarnations().stream()
                .allMatch(incarnation ->
                    incarnation.node().status().version().equals(Release.NEXT_MACHINE.version)));
  }
}
