package dev.curia.verification.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.replication.caesar.model.Message;
import dev.curia.replication.model.Limits;
import dev.curia.replication.wire.PeerMessage;
import dev.curia.testkit.world.Dice;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** Whole nodes in calm weather, where a script says which signals are late or lost. */
final class ScriptedCluster implements Weather {
  /** Every request is a batch of its own. */
  private static final Limits LIMITS =
      new Limits(
          1,
          64,
          1 << 20,
          1 << 20,
          1 << 20,
          4,
          4096,
          1 << 20,
          4096,
          0,
          64,
          0,
          0,
          Long.MAX_VALUE / 4);

  final Cluster cluster = new Cluster(new Dice(1), this);
  final Machine a = cluster.machine("a");
  final Machine b = cluster.machine("b");
  final Machine c = cluster.machine("c");
  final ListClients clients = new ListClients(cluster, false);
  final Operator operator = new Operator(cluster);
  final Trace trace = new Trace(cluster.timeline);

  /** The delay of every frame that no rule names. */
  long oneWayMicros = 200;

  /** The machine whose syncs take a second. */
  Machine slowDisk;

  private final List<Rule> rules = new ArrayList<>();

  private record Rule(String from, String to, Predicate<PeerMessage> signals, long micros) {}

  ScriptedCluster() {
    cluster.limits = LIMITS;
    cluster.watchers.addAll(List.of(new Referee(true), operator, trace));
  }

  SimulatedWitness addWitness() {
    cluster.witness = new SimulatedWitness(cluster.timeline, cluster.dice);
    return cluster.witness;
  }

  /** Founds the cluster and waits until it serves. */
  void launch(int size) {
    cluster.launch(size, clients);
    cluster.await("the cluster forms", cluster::isServing);
    pass(100);
    trace.clear();
  }

  static Predicate<PeerMessage> any(Class<? extends Message> kind) {
    return sent -> sent instanceof PeerMessage.Ordering s && kind.isInstance(s.message());
  }

  /** Delays signals from any of some replicas to any of others, each given by its letter. */
  void delay(String from, String to, Predicate<PeerMessage> signals, long millis) {
    rules.add(new Rule(from, to, signals, millis * 1_000));
  }

  void lose(String from, String to, Predicate<PeerMessage> signals) {
    rules.add(new Rule(from, to, signals, LOST));
  }

  void heal() {
    rules.clear();
  }

  void pass(long millis) {
    cluster.timeline.runFor(millis * 1_000);
  }

  /** Runs until the condition holds, and stops before anything can answer it. */
  void stopJustAfter(BooleanSupplier condition) {
    for (int step = 0; !condition.getAsBoolean(); step++) {
      assertThat(step).isLessThan(100_000);
      cluster.timeline.runFor(50);
    }
  }

  void restart(Machine machine) {
    cluster.crash(machine, false);
    cluster.start(machine);
  }

  /** Heals the network, and checks that all ends well. */
  void finish() {
    heal();
    cluster.await("the replicas settle", cluster::isSettled);
    clients.conclude(cluster.incarnations());
    cluster.await("the last requests finish", cluster::isSettled);
    clients.check();
  }

  @Override
  public boolean singlesOut(PeerMessage sent) {
    return !rules.isEmpty();
  }

  @Override
  public long delayMicros(Machine from, Machine to, PeerMessage sent) {
    for (Rule rule : sent == null ? List.<Rule>of() : rules) {
      if (rule.from.contains(from.name) && rule.to.contains(to.name) && rule.signals.test(sent)) {
        return rule.micros;
      }
    }
    return oneWayMicros;
  }

  @Override
  public long diskMicros(Machine machine, boolean ofLog) {
    return machine.equals(slowDisk) ? 1_000_000 : 50;
  }
}
