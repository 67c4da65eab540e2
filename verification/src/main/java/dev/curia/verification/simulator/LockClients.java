package dev.curia.verification.simulator;

import dev.curia.verification.redis.RespValue;
import java.util.List;

/** Contends for a Redis lock whose lifetime outlasts the run, so that it is granted only once. */
final class LockClients extends RedisWorkload {
  private static final List<String> ACQUIRE = List.of("set", "lock", "mine", "nx", "px", "600000");

  private boolean granted;

  LockClients(Cluster cluster) {
    super(cluster);
  }

  @Override
  public void request(Life life) {
    if (cluster.dice.percent(60)) {
      connect(life).send(ACQUIRE, reply -> acquired(life, reply));
    } else {
      look(life);
    }
  }

  private void acquired(Life life, RespValue reply) {
    if (reply.type() == '+') {
      if (granted) {
        throw new Violation("LockExpiry", life.machine + " grants a lock that is held");
      }
      granted = true;
      if (Math.abs(life.machine.clockErrorMicros) >= Saboteur.HOUR_MICROS) {
        cluster.note(life.machine, "lock granted on a wrong clock");
      }
    }
  }

  private void look(Life life) {
    boolean wasGranted = granted;
    connect(life)
        .send(
            List.of("get", "lock"),
            reply -> {
              if (wasGranted && reply.type() == '_') {
                throw new Violation("LockExpiry", life.machine + " finds the lock gone");
              }
            });
  }

  @Override
  public void conclude(List<Life> lives) {
    lives.forEach(this::look);
  }
}
