package dev.curia.replication.node;

import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Encoder;

/** A session's last command: its number, and its encoded result or the text of its failure. */
@SuppressWarnings("ArrayRecordComponent")
record Session(long sequence, boolean failed, byte[] outcome) {
  static final Codec<Session> CODEC =
      Codec.lossless(
          (session, out) -> out.int64(session.sequence).bool(session.failed).bytes(session.outcome),
          in -> new Session(in.int64(), in.bool(), in.bytes()));

  byte[] toBytes() {
    Encoder out = new Encoder();
    CODEC.encode(this, out);
    return out.toBytes();
  }
}
