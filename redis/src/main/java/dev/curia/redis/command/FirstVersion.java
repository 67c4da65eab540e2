package dev.curia.redis.command;

import static java.util.Objects.requireNonNull;

import dev.curia.redis.data.KeyspaceStats;
import dev.curia.redis.resp.ErrorReply;
import org.jspecify.annotations.Nullable;

/**
 * The limits of release 0.1.0. They decided where a unit stopped and what it refused, so its log
 * must be replayed by them, and a cluster runs by them until its last member is upgraded. A new
 * command has nothing to do with them.
 */
public final class FirstVersion {
  public static final long UNIT_ELEMENTS = 1 << 20;
  public static final long SCRIPT_ELEMENTS = 2 << 20;
  public static final int STORED_BYTES_PER_ELEMENT = 64;

  /** The most bytes in one request. */
  public static final int REQUEST_BYTES = 32 << 20;

  private static final int UNIT_GROWTH_BYTES = 4 << 20;
  private static final int TRANSACTION_GROWTH_BYTES = 128 << 20;

  /** Whether the proposer's memory was full, which every replica then acts on alike. */
  public boolean memoryFull;

  /** A count of the elements that commands went through. */
  public long elements;

  private @Nullable KeyspaceStats census;
  private long bytesAtStart;

  void start(boolean full, KeyspaceStats counts) {
    memoryFull = full;
    elements = 0;
    census = counts;
    bytesAtStart = counts.firstVersionBytes();
  }

  public boolean isMemoryFull() {
    return memoryFull;
  }

  /** Whether the unit stops here. */
  public boolean hasDoneEnough() {
    return growthBytes() >= UNIT_GROWTH_BYTES || elements >= UNIT_ELEMENTS;
  }

  /** The error for a command that may add data, if it is refused. */
  public @Nullable String refusal() {
    if (memoryFull) {
      return ErrorReply.outOfMemory().text();
    }
    return growthBytes() > TRANSACTION_GROWTH_BYTES
        ? "OOM the transaction has added its limit of 128 MiB"
        : null;
  }

  private long growthBytes() {
    return requireNonNull(census).firstVersionBytes() - bytesAtStart;
  }
}
