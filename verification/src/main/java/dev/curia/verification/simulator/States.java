package dev.curia.verification.simulator;

import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.store.Store;
import java.util.function.Predicate;

/** Whole states as bytes, for comparing. */
final class States {
  private States() {}

  static <V> byte[] encode(StateView<V> state, Codec<V> codec) {
    Encoder out = new Encoder();
    state.scan(0, Integer.MAX_VALUE, (key, value) -> codec.encode(value, out.bytes(key.toBytes())));
    return out.toBytes();
  }

  /** The chosen entries, which share nothing with the store's. */
  static <V> Store<V> copy(Store<V> store, Predicate<Key> chosen, Codec<V> codec) {
    Store<V> copy = new Store<>();
    store.scan(
        0,
        Integer.MAX_VALUE,
        (key, value) -> {
          if (chosen.test(key)) {
            Encoder out = new Encoder();
            codec.encode(value, out);
            copy.put(key, codec.decode(new Decoder(out.toBytes())));
          }
        });
    return copy;
  }
}
