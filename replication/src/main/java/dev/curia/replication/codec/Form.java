package dev.curia.replication.codec;

import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import org.jspecify.annotations.Nullable;

/** How the values of one type are written. The depth counts the records that are open. */
interface Form {
  void write(Object value, Encoder out, int depth);

  Object read(Decoder in, int depth);

  /** Makes a record's component of this type that older bytes lack. */
  default @Nullable Object absent() {
    return null;
  }
}
