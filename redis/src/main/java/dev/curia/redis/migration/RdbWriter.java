package dev.curia.redis.migration;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.redis.budget.Budget;
import dev.curia.redis.data.Value;
import dev.curia.redis.rdb.Format;
import dev.curia.redis.rdb.Payload;
import dev.curia.redis.rdb.RdbOutput;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Locale;

/** Writes an RDB file. Its methods throw {@link UncheckedIOException} if the stream fails. */
public final class RdbWriter {
  private final RdbOutput out;
  private boolean hasBegun;
  private int database = -1;

  /** A writer that has written nothing yet. It does not close the stream. */
  public RdbWriter(OutputStream stream) {
    out =
        new RdbOutput(
            (array, offset, length) -> {
              try {
                stream.write(array, offset, length);
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            },
            Budget.NONE);
  }

  void begin(Format format) {
    if (!hasBegun) {
      hasBegun = true;
      byte[] magic =
          String.format(
                  Locale.ROOT,
                  format == Format.VALKEY_9 ? "VALKEY%03d" : "REDIS%04d",
                  format.version)
              .getBytes(ISO_8859_1);
      out.raw(magic, magic.length);
    }
  }

  /** Writes all of an entry but its value. */
  RdbOutput entry(int inDatabase, byte[] name, long deadlineMillis, int type) {
    if (inDatabase != database) {
      database = inDatabase;
      out.int8(Opcodes.DATABASE).length(database);
    }
    if (deadlineMillis != Value.FOREVER) {
      out.int8(Opcodes.DEADLINE_MILLIS).littleEndian(deadlineMillis, Long.BYTES);
    }
    return out.int8(type).string(name);
  }

  /**
   * Adds a key with what DUMP gave for it. All must come from one server.
   *
   * @param deadlineMillis when it expires, or {@link Long#MAX_VALUE}
   */
  public void add(int inDatabase, byte[] name, long deadlineMillis, byte[] payload)
      throws IOException {
    Format format = Payload.formatOf(payload, 0, payload.length);
    if (format == null) {
      throw new IOException("the source's DUMP is of an unknown version, or damaged");
    }
    begin(format);
    InputStream content = Payload.content(payload, 0, payload.length);
    RdbOutput value = entry(inDatabase, name, deadlineMillis, content.read());
    byte[] rest = content.readAllBytes();
    value.raw(rest, rest.length);
  }

  /** Writes the end. */
  public void finish() {
    begin(Format.REDIS_7_2);
    out.int8(Opcodes.END).finish();
  }
}
