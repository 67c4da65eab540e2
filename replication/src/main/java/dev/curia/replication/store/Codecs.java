package dev.curia.replication.store;

import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import java.util.Objects;

/** What a codec makes of a value. */
public final class Codecs {
  private Codecs() {}

  /** The value as a restart would read it back. */
  public static <V> V reread(Codec<V> codec, V value) {
    Encoder out = new Encoder();
    codec.encode(value, out);
    V decoded = codec.decode(new Decoder(out.array(), 0, out.size()));
    return Objects.requireNonNull(decoded, "a decoded value");
  }
}
