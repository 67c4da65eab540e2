package dev.curia.redis.rdb;

import dev.curia.redis.budget.Budget;
import dev.curia.redis.budget.Cost;
import dev.curia.redis.resp.Reply;
import dev.curia.replication.machine.Encoder;

/** Writes the numbers and strings of an RDB, and keeps their checksum. */
public final class RdbOutput {
  private static final int BUFFER_BYTES = 32 << 10;

  private final Reply.Sink sink;
  private final Budget budget;
  private final Encoder buffer = new Encoder();
  private long checksum = Format.CHECKSUM.init();

  /** It charges the budget for the bytes that the sink is given. */
  public RdbOutput(Reply.Sink sink, Budget budget) {
    this.sink = sink;
    this.budget = budget;
  }

  public RdbOutput int8(int value) {
    buffer.int8(value);
    return this;
  }

  public RdbOutput littleEndian(long value, int bytes) {
    for (int i = 0; i < bytes; i++) {
      buffer.int8((int) (value >>> (8 * i)));
    }
    return this;
  }

  public RdbOutput length(long length) {
    budget.spend(Cost.ELEMENT);
    if (buffer.size() >= BUFFER_BYTES) {
      flush();
    }
    if (length >>> 6 == 0) {
      buffer.int8((int) length);
    } else if (length >>> 14 == 0) {
      buffer.int8(0x40 | (int) length >> 8).int8((int) length);
    } else if (length >>> 32 == 0) {
      buffer.int8(0x80).int32((int) length);
    } else {
      buffer.int8(0x81).int64(length);
    }
    return this;
  }

  public RdbOutput raw(byte[] array, int length) {
    if (buffer.size() + length >= BUFFER_BYTES) {
      flush();
    }
    if (length < BUFFER_BYTES) {
      buffer.raw(array, 0, length);
    } else {
      write(array, length);
    }
    return this;
  }

  public RdbOutput string(byte[] bytes) {
    return length(bytes.length).raw(bytes, bytes.length);
  }

  private void flush() {
    write(buffer.array(), buffer.size());
    buffer.truncate(0);
  }

  private void write(byte[] array, int length) {
    budget.spend((long) Cost.BYTE * length);
    budget.borrow(2L * length);
    checksum = Format.CHECKSUM.update(checksum, array, 0, length);
    sink.write(array, 0, length);
  }

  /** Writes the checksum of all that came before. */
  public void finish() {
    flush();
    littleEndian(Format.CHECKSUM.finalCRC(checksum), Long.BYTES).flush();
  }
}
