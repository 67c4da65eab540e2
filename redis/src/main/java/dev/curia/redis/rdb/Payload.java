package dev.curia.redis.rdb;

import dev.curia.redis.budget.Budget;
import dev.curia.redis.budget.Cost;
import dev.curia.redis.data.HashValue;
import dev.curia.redis.data.Keyspace;
import dev.curia.redis.data.Value;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.MalformedException;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * What DUMP gives and RESTORE takes: a value's type, the value, two bytes of version and a
 * checksum.
 */
public final class Payload {
  private static final int FOOTER_BYTES = 10;

  private Payload() {}

  /** It is in the oldest format that can hold the value. */
  public static Encoder of(Value value, Budget budget) {
    Format format =
        value instanceof HashValue hash && hash.hasDeadlines()
            ? Format.REDIS_7_4
            : Format.REDIS_7_2;
    Encoder bytes = new Encoder();
    RdbOutput out = new RdbOutput(bytes::raw, budget).int8(ValueWriter.type(value, format));
    ValueWriter.write(value, format, out, budget, 0);
    out.littleEndian(format.version, Short.BYTES).finish();
    return bytes;
  }

  /** The format of a payload whose checksum is right, if its version is known. */
  public static @Nullable Format formatOf(byte[] array, int offset, int length) {
    if (length <= FOOTER_BYTES) {
      return null;
    }
    RdbInput footer =
        new RdbInput(
            new ByteArrayInputStream(array, offset + length - FOOTER_BYTES, FOOTER_BYTES),
            Budget.NONE);
    Format format = Format.of((int) footer.littleEndian(Short.BYTES));
    return footer.littleEndian(Long.BYTES)
            == Format.CHECKSUM.calculateCRC(array, offset, length - Long.BYTES)
        ? format
        : null;
  }

  /** The type and the value, without the footer. */
  public static InputStream content(byte[] array, int offset, int length) {
    return new ByteArrayInputStream(array, offset, length - FOOTER_BYTES);
  }

  /** The value, which no key holds yet. */
  public static Value read(byte[] array, int offset, int length, Keyspace keyspace) {
    keyspace.budget().spend((long) Cost.BYTE * length);
    Format format = formatOf(array, offset, length);
    if (format == null) {
      throw new ErrorReply("ERR DUMP payload version or checksum are wrong");
    }
    RdbInput in = new RdbInput(content(array, offset, length), keyspace.budget());
    try {
      return new ValueReader(in, format, keyspace).read(in.int8());
    } catch (MalformedException | ValueReader.Foreign unreadable) {
      keyspace.budget().spend(10 * Cost.MICROSECOND);
      throw new ErrorReply(ValueReader.BAD_FORMAT + ": " + unreadable.getMessage());
    }
  }
}
