package dev.curia.redis.migration;

import static java.util.Objects.requireNonNull;

import dev.curia.redis.budget.Budget;
import dev.curia.redis.data.HashValue;
import dev.curia.redis.data.KeyspaceStats;
import dev.curia.redis.data.Value;
import dev.curia.redis.key.StoredKeys;
import dev.curia.redis.machine.RedisMachine;
import dev.curia.redis.rdb.Format;
import dev.curia.redis.rdb.RdbOutput;
import dev.curia.redis.rdb.ValueWriter;
import dev.curia.replication.Backup;
import dev.curia.replication.machine.Key;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;

/** Turns a backup into an RDB file, holding one value at a time. */
public final class Export {
  /** The oldest server that is to load the file. */
  public enum Target {
    /** Redis 7.2 and later, and every Valkey. The fields of hashes lose their deadlines. */
    REDIS_7_2,

    /** Redis 7.4 and later. */
    REDIS_7_4,

    /** Valkey 9 and later. */
    VALKEY_9
  }

  /**
   * What was written.
   *
   * @param strippedHashes how many hashes had fields with deadlines that the target cannot hold
   */
  public record Result(long keys, long strippedHashes) {}

  private final RdbWriter file;
  private final Format format;
  private final long nowMillis;
  private long keys;
  private long strippedHashes;

  private Export(OutputStream rdb, Target target, long nowMillis) {
    file = new RdbWriter(rdb);
    format = Format.valueOf(target.name());
    this.nowMillis = nowMillis;
  }

  /**
   * Reads the backup to its end, and writes the file.
   *
   * @param nowMillis fields that have expired by then are left out, if they would lose their
   *     deadlines
   */
  public static Result write(InputStream backup, OutputStream rdb, Target target, long nowMillis)
      throws IOException {
    Export export = new Export(rdb, target, nowMillis);
    try {
      export.file.begin(export.format);
      Backup.read(backup, RedisMachine.VALUE_CODEC, export::add);
      export.file.finish();
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    }
    return new Result(export.keys, export.strippedHashes);
  }

  private void add(Key key, Value value) {
    boolean strips =
        value instanceof HashValue hash && hash.hasDeadlines() && format == Format.REDIS_7_2;
    if (KeyspaceStats.isHidden(key, value) || (strips && value.isOver(nowMillis))) {
      return;
    }
    keys++;
    strippedHashes += strips ? 1 : 0;
    RdbOutput out =
        file.entry(
            StoredKeys.database(key),
            StoredKeys.name(key),
            value.deadlineMillis(),
            ValueWriter.type(value, format));
    ValueWriter.write(value, format, out, Budget.NONE, strips ? nowMillis : 0);
  }
}
