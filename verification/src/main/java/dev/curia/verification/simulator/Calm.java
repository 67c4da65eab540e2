package dev.curia.verification.simulator;

import dev.curia.replication.wire.PeerMessage;
import java.util.function.ToLongBiFunction;
import org.jspecify.annotations.Nullable;

/** Weather with no faults. Late timers make idle time cheap, since each tick costs CPU. */
record Calm(ToLongBiFunction<Machine, Machine> oneWayMicros, long syncMicros, long timerLagMicros)
    implements Weather {
  @Override
  public long delayMicros(Machine from, Machine to, @Nullable PeerMessage sent) {
    return oneWayMicros.applyAsLong(from, to);
  }

  @Override
  public long diskMicros(Machine machine, boolean ofLog) {
    return syncMicros;
  }
}
