package dev.curia.redis.migration;

import dev.curia.redis.data.CollectionValue;
import dev.curia.redis.data.KeyspaceStats;
import dev.curia.redis.data.StringValue;
import dev.curia.redis.data.Value;
import dev.curia.redis.key.StoredKeys;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Status;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns an RDB file into the requests that store its keys. It holds one value at a time. */
public final class Import {
  private static final int MAX_NAMED = 20;

  /** What a request takes beyond its words' bytes, for each word. */
  private static final int WORD_BYTES = 16;

  private final long nowMillis;
  private final long maxRequestBytes;

  /**
   * What a file holds.
   *
   * @param keys those that can be stored, and have not expired
   * @param bytes about the memory that they take
   * @param refused how many things cannot be stored
   * @param reasons the first few of those, each with its cause
   */
  public record Contents(long keys, long bytes, long refused, List<String> reasons) {}

  /** Takes the requests, which must run in order on one connection that starts in database 0. */
  public interface Sink {
    /** Takes the words of one request. */
    void send(List<byte[]> request) throws IOException;
  }

  /**
   * An import into a cluster with this memory.
   *
   * @param nowMillis keys that have expired by then are left out
   */
  public Import(Status.Memory memory, long nowMillis) {
    this.nowMillis = nowMillis;
    maxRequestBytes = Math.min(Request.MAX_ARGUMENT_BYTES, memory.maxCommandBytes() - (256 << 10));
  }

  /** Throws unless the file is an RDB whose checksum is right. */
  public static void check(Path file) throws IOException {
    RdbReader.check(file);
  }

  /** Reads an RDB to its end, and gives the sink the requests for all that can be stored. */
  public Contents read(InputStream rdb, Sink sink) throws IOException {
    Reading reading = new Reading(sink);
    RdbReader.read(rdb, reading);
    return new Contents(reading.keys, reading.bytes, reading.refused, reading.reasons);
  }

  private final class Reading implements RdbReader.Visitor {
    private final Sink sink;
    private final List<String> reasons = new ArrayList<>();
    private long selected;
    private long keys;
    private long bytes;
    private long refused;

    Reading(Sink sink) {
      this.sink = sink;
    }

    @Override
    public void entry(long database, byte[] name, long deadlineMillis, Value value)
        throws IOException {
      if (deadlineMillis <= nowMillis
          || value.isOver(nowMillis)
          || (value instanceof CollectionValue all && all.isVoid())) {
        return;
      }
      List<List<byte[]>> requests = new ArrayList<>();
      String problem = problem(database, value);
      if (problem == null) {
        new Rebuild(name, requests::add).store(value, deadlineMillis);
        problem =
            requests.stream().allMatch(this::fits)
                ? null
                : "has a name or an element over the limit of a request, "
                    + (maxRequestBytes >> 20)
                    + " MiB";
      }
      if (problem != null) {
        foreign(RdbReader.describe(database, name) + " " + problem);
        return;
      } else if (database != selected) {
        selected = database;
        sink.send(Rebuild.words("SELECT", database));
      }
      for (List<byte[]> request : requests) {
        sink.send(request);
      }
      keys++;
      bytes += KeyspaceStats.bytes(StoredKeys.of((int) database, name), value, deadlineMillis);
    }

    private static @Nullable String problem(long database, Value value) {
      long maxBytes =
          value instanceof StringValue ? StringValue.MAX_BYTES : CollectionValue.MAX_BYTES;
      if (database >= StoredKeys.DATABASES) {
        return "is past the last database, " + (StoredKeys.DATABASES - 1);
      }
      return value.bytes() <= maxBytes
          ? null
          : "is a " + value.type() + " of over " + (maxBytes >> 20) + " MiB";
    }

    private boolean fits(List<byte[]> request) {
      return request.stream().mapToLong(word -> word.length + WORD_BYTES).sum() <= maxRequestBytes;
    }

    @Override
    public void foreign(String what) {
      if (refused++ < MAX_NAMED) {
        reasons.add(what);
      }
    }
  }
}
