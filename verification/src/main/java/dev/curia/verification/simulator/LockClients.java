package dev.curia.verification.simulator;

import dev.curia.testkit.world.Dice;
import dev.curia.verification.redis.RespValue;
import java.util.ArrayList;
import java.util.List;

/** Contends for a Redis lock whose lifetime outlasts the run, so that it is granted only once. */
final class LockClients extends RedisWorkload {
  private static final List<String> ACQUIRE = List.of("set", "lock", "mine", "nx", "px", "50000");
  private static final long MINUTE_MICROS = 60_000_000;
  private static final long SETTLING_MICROS = 500_000;

  private boolean granted;

  LockClients(Cluster cluster) {
    super(cluster);
  }

  /** Puts one clock out for the whole run. Sometimes all have been, while keys were written. */
  void spoilClocks(int size) {
    Dice dice = cluster.dice;
    if (dice.percent(25)) {
      cluster.await("the cluster forms", cluster::isServing);
      setClocks(Saboteur.HOUR_MICROS);
      ask(List.of("set", "lock", "early", "xx"));
      setClocks(0);
      cluster.note(cluster.machine("a"), "clocks put right");
      ask(List.of("set", "brief", "1", "px", "100"));
      cluster.timeline.runFor(SETTLING_MICROS);
      if (ask(List.of("get", "brief")).type() == '$') {
        throw new Violation(
            "LockExpiry", "a new key does not expire after the clocks were put right");
      }
    }
    cluster.machines.get(dice.below(size)).clockErrorMicros =
        dice.oneOf(-1, 1) * (dice.percent(50) ? Saboteur.HOUR_MICROS : MINUTE_MICROS);
  }

  private void setClocks(long errorMicros) {
    cluster.machines.forEach(machine -> machine.clockErrorMicros = errorMicros);
    cluster.timeline.runFor(SETTLING_MICROS);
  }

  private RespValue ask(List<String> words) {
    List<RespValue> replies = new ArrayList<>();
    RedisSocket socket = connect(cluster.dice.oneOf(cluster.incarnations()));
    socket.send(words, replies::add);
    cluster.await(words + " is answered", socket::isIdle);
    return replies.get(0);
  }

  @Override
  public void request(Incarnation incarnation) {
    if (cluster.dice.percent(60)) {
      connect(incarnation).send(ACQUIRE, reply -> acquired(incarnation, reply));
    } else {
      look(incarnation);
    }
  }

  private void acquired(Incarnation incarnation, RespValue reply) {
    if (reply.type() == '+') {
      if (granted) {
        throw new Violation("LockExpiry", incarnation.machine + " grants a lock that is held");
      }
      granted = true;
      if (Math.abs(incarnation.machine.clockErrorMicros) >= MINUTE_MICROS) {
        cluster.note(incarnation.machine, "lock granted on a wrong clock");
      }
    }
  }

  private void look(Incarnation incarnation) {
    boolean wasGranted = granted;
    connect(incarnation)
        .send(
            List.of("get", "lock"),
            reply -> {
              if (wasGranted && reply.type() == '_') {
                throw new Violation("LockExpiry", incarnation.machine + " finds the lock gone");
              }
            });
  }

  @Override
  public void conclude(List<Incarnation> incarnations) {
    incarnations.forEach(this::look);
  }
}
