package dev.curia.verification.simulator;

import dev.curia.replication.node.Signal;
import java.util.function.ToLongBiFunction;
import org.jspecify.annotations.Nullable;

/** Weather with no faults. Late timers make idle time cheap, since each tick costs CPU. */
record Calm(ToLongBiFunction<Machine, Machine> oneWayMicros, long syncMicros, long timerLagMicros)
    implements Weather {
  @Override
  public long delayMicros(Machine from, Machine to, @Nullable Signal signal) {
    return oneWayMicros.applyAsLong(from, to);
  }

  @Override
  public long diskMicros(Machine machine, boolean ofLog) {
    return syncMicros;
  }
}
