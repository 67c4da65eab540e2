package dev.curia.redis.migration;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.curia.base.Text;
import dev.curia.redis.budget.Budget;
import dev.curia.redis.data.Keyspace;
import dev.curia.redis.data.Value;
import dev.curia.redis.rdb.Format;
import dev.curia.redis.rdb.RdbInput;
import dev.curia.redis.rdb.ValueReader;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.replication.machine.MalformedException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the entries of an RDB file, one at a time. */
final class RdbReader {
  private static final int MAGIC_BYTES = 9;
  private static final int BUFFER_BYTES = 64 << 10;
  private static final Pattern MAGIC = Pattern.compile("(?:REDIS|VALKEY)(\\d+)");

  /** Is told what the file holds. */
  interface Visitor {
    void entry(long database, byte[] name, long deadlineMillis, Value value) throws IOException;

    /** Something that Curia has no place for. */
    void foreign(String what);
  }

  private final RdbInput in;
  private final ValueReader values;
  private final Visitor visitor;
  private long database;
  private long deadlineMillis = Value.FOREVER;

  private RdbReader(InputStream stream, Visitor visitor) throws IOException {
    in = new RdbInput(stream, Budget.NONE);
    values = new ValueReader(in, format(stream), new Keyspace(Budget.NONE));
    this.visitor = visitor;
  }

  private static Format format(InputStream stream) throws IOException {
    Matcher magic = MAGIC.matcher(new String(stream.readNBytes(MAGIC_BYTES), ISO_8859_1));
    if (!magic.matches()) {
      throw new IOException("it is not an RDB file of Redis or Valkey");
    }
    Format format = Format.of(Integer.parseInt(magic.group(1)));
    if (format == null) {
      throw new IOException(
          "it has RDB version "
              + Integer.parseInt(magic.group(1))
              + ", which is newer than this release of Curia knows");
    }
    return format;
  }

  /** Throws unless the file is an RDB whose checksum is right, or was left out. */
  static void check(Path file) throws IOException {
    try (InputStream stream = Files.newInputStream(file)) {
      format(stream);
    }
    try (InputStream stream = Files.newInputStream(file)) {
      long checksum = Format.CHECKSUM.init();
      for (long left = Files.size(file) - Long.BYTES; left > 0; left -= BUFFER_BYTES) {
        checksum =
            Format.CHECKSUM.update(checksum, stream.readNBytes((int) Math.min(left, BUFFER_BYTES)));
      }
      long stored = new RdbInput(stream, Budget.NONE).littleEndian(Long.BYTES);
      if (stored != 0 && stored != Format.CHECKSUM.finalCRC(checksum)) {
        throw new IOException("it fails its checksum, so it is damaged or cut short");
      }
    }
  }

  static void read(InputStream stream, Visitor visitor) throws IOException {
    try {
      new RdbReader(new BufferedInputStream(stream, BUFFER_BYTES), visitor).read();
    } catch (MalformedException | ErrorReply e) {
      throw new IOException("the RDB is damaged: " + e.getMessage(), e);
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    }
  }

  private void read() throws IOException {
    for (int code = in.int8(); code != Opcodes.END; code = in.int8()) {
      switch (code) {
        case Opcodes.DATABASE -> database = in.count();
        case Opcodes.DEADLINE_MILLIS -> deadlineMillis = in.littleEndian(Long.BYTES);
        case Opcodes.DEADLINE_SECONDS -> deadlineMillis = 1000 * in.littleEndian(Integer.BYTES);
        case Opcodes.REMARK -> List.of(1, 2).forEach(_ -> in.string());
        case Opcodes.IDLE_TIME -> skipNumbers(1);
        case Opcodes.SIZES -> skipNumbers(2);
        case Opcodes.SLOT -> skipNumbers(3);
        case Opcodes.FREQUENCY -> in.int8();
        case Opcodes.NEVER_EVICTED -> {}
        case Opcodes.MODULE -> {
          // Redis 8 writes this for its built-in modules, whether or not they are used.
          skipNumbers(3);
          in.skipModuleData();
        }
        case Opcodes.FUNCTIONS ->
            visitor.foreign(
                "the function library "
                    + quoted(in.string()).replaceAll("(?s).*?name=(\\w+).*", "'$1'"));
        default -> entry(code);
      }
    }
  }

  private void skipNumbers(int count) {
    for (int i = 0; i < count; i++) {
      in.length();
    }
  }

  private void entry(int type) throws IOException {
    if (type > Opcodes.NEVER_EVICTED) {
      throw new IOException(
          "the RDB has a record of kind " + type + ", which Curia cannot read or pass over");
    }
    byte[] name = in.string();
    try {
      visitor.entry(database, name, deadlineMillis, values.read(type));
    } catch (ValueReader.Foreign foreign) {
      String what = describe(database, name) + " is " + foreign.getMessage();
      if (!foreign.isSkipped) {
        throw new IOException(
            what + ", which Curia cannot read or pass over; delete such keys at the source",
            foreign);
      }
      visitor.foreign(what);
    }
    deadlineMillis = Value.FOREVER;
  }

  static String describe(long database, byte[] name) {
    return "the key " + quoted(name) + " of database " + database;
  }

  private static String quoted(byte[] text) {
    return "'" + Text.printable(new String(text, 0, Math.min(text.length, 128), UTF_8)) + "'";
  }
}
