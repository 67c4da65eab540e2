package dev.curia.verification.simulator;

import dev.curia.replication.model.Limits;
import dev.curia.testkit.world.Dice;
import dev.curia.verification.history.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;

/**
 * The faults that a replica can tell only with its peers' help, and so are dealt in calm weather,
 * to a whole cluster. After each the cluster must become whole again by itself.
 */
final class Aftermath {
  private static final int KEY_0 = 1;

  private final Cluster cluster;
  private final Operator operator;
  private final ListClients clients;
  private final Dice dice;
  private final Calm calm;

  Aftermath(Cluster cluster, Operator operator, ListClients clients, Calm calm) {
    this.cluster = cluster;
    this.operator = operator;
    this.clients = clients;
    this.dice = cluster.dice;
    this.calm = calm;
  }

  /**
   * Starts a replica from a copy that lacks a write, when the peer that knows so may answer last.
   */
  void rollBack() {
    settle();
    if (operator.tolerance() == 0) {
      return;
    }
    List<Machine> machines = new ArrayList<>(cluster.inService());
    Machine victim = machines.remove(dice.below(machines.size()));
    Machine knowing = machines.remove(dice.below(machines.size()));
    Map<String, byte[]> copy = victim.volume.files();
    List<Machine> lagging =
        machines.subList(0, dice.below(1 + Math.min(machines.size(), operator.tolerance())));
    lagging.forEach(machine -> cluster.crash(machine, false));
    write(victim);
    write(knowing);
    cluster.crash(victim, false);
    if (cluster.listed.size() > 2 && dice.percent(50)) {
      cluster.crash(knowing, dice.percent(50));
    }
    operator.lose(victim);
    cluster.note(victim, "rollback");
    victim.volume.replaceFiles(copy);
    long lateMicros = dice.oneOf(0, 100_000);
    cluster.weather =
        new Calm(
            (from, to) ->
                calm.delayMicros(from, to, null) + (from.equals(knowing) ? lateMicros : 0),
            calm.syncMicros(),
            calm.timerLagMicros());
    startPatiently();
    cluster.incarnations().forEach(incarnation -> clients.read(incarnation, 0));
    cluster.timeline.runFor(4 * lateMicros);
    cluster.weather = calm;
    settle();
  }

  /** Damages the files of a replica that has stopped cleanly, and has lost power since. */
  void rotAfterCleanStop(Rot rot) {
    settle();
    Machine victim = operator.listedMachine();
    if (operator.mayLose(victim)) {
      cluster.stop(victim, () -> rot.damage(victim));
      cluster.await(victim + " stops", () -> victim.incarnation == null);
      cluster.start(victim);
      settle();
    }
  }

  /** Makes one replica's state differ, with no command to show for it. */
  void corrupt() {
    settle();
    Machine victim = operator.listedMachine();
    write(victim);
    settle();
    if (!operator.mayLose(victim)) {
      return;
    }
    cluster.note(victim, "corruption");
    clients.corrupt(Objects.requireNonNull(victim.incarnation));
    Incarnation asked = dice.oneOf(cluster.incarnations());
    if (cluster.limits.auditMicros() > 1_000_000) {
      asked.post(0, () -> asked.node().verify(Completions.of(result -> {}, failure -> {})));
    }
    if (cluster.listed.size() == 2) {
      cluster.await(
          "both say that they differ",
          () ->
              cluster.incarnations().stream()
                  .allMatch(incarnation -> incarnation.node().status().diverged()));
      operator.blank(victim);
      cluster.start(victim);
    }
    settle();
  }

  /** Wipes all the replicas of an earlier list, and starts them with it. */
  void startWithOldOptions() {
    settle();
    for (SortedMap<String, String> list : operator.earlierLists()) {
      if (list.size() <= operator.tolerance()
          && cluster.listed.keySet().containsAll(list.keySet())) {
        for (String name : list.keySet()) {
          Machine machine = cluster.machine(name);
          cluster.note(machine, "blank with an old list");
          operator.blank(machine);
          machine.staleList = list;
        }
        startPatiently();
        settle();
        return;
      }
    }
  }

  /** Gives the pair a new witness in place of a dead one. */
  void replaceWitness() {
    if (cluster.witness != null && cluster.witness.isDead()) {
      settle();
      if (cluster.listed.size() == 2) {
        cluster.await(
            "all say that the witness is dead",
            () ->
                cluster.incarnations().stream()
                    .noneMatch(
                        incarnation -> incarnation.node().status().witnessTrouble().isEmpty()));
      }
      cluster.note(operator.listedMachine(), "new witness");
      cluster.witness.replace();
      settle();
    }
  }

  /** With the real waits for peers, which most runs cut short. */
  private void startPatiently() {
    Limits usual = cluster.limits;
    cluster.limits = Drawn.patient(usual);
    cluster.inService().forEach(cluster::start);
    cluster.limits = usual;
  }

  private void write(Machine machine) {
    ListClients.Call[] call = {
      clients.submit(Objects.requireNonNull(machine.incarnation), 0, KEY_0)
    };
    cluster.await(
        "a write at " + machine + " is answered",
        () -> {
          if (call[0].outcome() != null && call[0].outcome() != Outcome.OK) {
            call[0] = clients.submit(Objects.requireNonNull(machine.incarnation), 0, KEY_0);
          }
          return call[0].outcome() == Outcome.OK;
        });
  }

  private void settle() {
    cluster.await("all members vote, and settle", () -> operator.isWhole() && cluster.isSettled());
  }
}
