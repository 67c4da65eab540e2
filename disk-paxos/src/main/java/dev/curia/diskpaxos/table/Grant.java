package dev.curia.diskpaxos.table;

import dev.curia.diskpaxos.layout.ClockReading;
import dev.curia.diskpaxos.synod.Bytes;
import java.nio.ByteBuffer;

/**
 * One held lock.
 *
 * @param holder a host and a process id, and after a space the value that it has published, if any
 * @param id random, and new for each acquisition
 * @param token the version of the register that granted the lock
 * @param renewed differs after every renewal, which is how waiters see that the holder lives
 */
public record Grant(
    Bytes name, Bytes holder, long id, long token, int ttlMillis, ClockReading renewed) {
  static Grant decode(ByteBuffer in) {
    return new Grant(
        Bytes.decode(in),
        Bytes.decode(in),
        in.getLong(),
        in.getLong(),
        in.getInt(),
        ClockReading.decode(in));
  }

  void encode(ByteBuffer out) {
    name.encode(out);
    holder.encode(out);
    renewed.encode(out.putLong(id).putLong(token).putInt(ttlMillis));
  }

  int encodedSize() {
    return name.encodedSize()
        + holder.encodedSize()
        + 2 * Long.BYTES
        + Integer.BYTES
        + ClockReading.BYTES;
  }

  public long ttlNanos() {
    return ttlMillis * 1_000_000L;
  }

  public boolean isUnchangedFrom(Grant earlier) {
    return id == earlier.id && renewed.nanos() == earlier.renewed.nanos();
  }

  Grant with(long newToken, ClockReading now) {
    return new Grant(name, holder, id, newToken, ttlMillis, now);
  }
}
