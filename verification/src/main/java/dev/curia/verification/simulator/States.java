package dev.curia.verification.simulator;

import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.StateView;

/** Whole states as bytes, for comparing. */
final class States {
  private States() {}

  static <V> byte[] encode(StateView<V> state, Codec<V> codec) {
    Encoder out = new Encoder();
    state.scan(0, Integer.MAX_VALUE, (key, value) -> codec.encode(value, out.bytes(key.toBytes())));
    return out.toBytes();
  }
}
