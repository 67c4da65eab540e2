package dev.curia.replication.platform;

import dev.curia.replication.change.Change;
import dev.curia.replication.change.Gap;
import dev.curia.replication.change.Position;
import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Key;
import org.jspecify.annotations.Nullable;

/** What a listener is to be told, before its value is decoded. */
public sealed interface Notice {
  /** About the heap that it takes. */
  long bytes();

  /** A key has a value with these bytes, or none. */
  @SuppressWarnings("ArrayRecordComponent")
  record Changed(Position position, Key key, byte @Nullable [] value, boolean isReplay)
      implements Notice {
    @Override
    public long bytes() {
      return 160L + key.length() + (value == null ? 0 : value.length);
    }

    /** The change, with its value as an object. */
    public <V> Change<V> decode(Codec<V> codec) {
      return new Change<>(
          position, key, value == null ? null : codec.decode(new Decoder(value)), isReplay);
    }
  }

  /** Some changes are not told. */
  record Missed(Gap gap) implements Notice {
    @Override
    public long bytes() {
      return 32;
    }
  }
}
