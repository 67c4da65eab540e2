package dev.curia.redis.command;

import dev.curia.redis.data.Keyspace;
import dev.curia.replication.machine.Keys;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** What the commands of one unit share, those that its scripts call included. */
public final class Execution {
  static final long UNIT_WORK = 1 << 20;

  final Keyspace keyspace;
  final Scripts scripts = new Scripts();
  final long maxMemoryBytes;

  /** The keys that the unit declared. */
  Keys declared = Keys.none();

  /** Whether the proposer's memory was full, which every replica then acts on alike. */
  boolean memoryFull;

  /** A count of the elements that commands went through, for the limits on scripts and units. */
  long work;

  private long seed;
  private @Nullable Random random;

  public Execution(Keyspace keyspace, long maxMemoryBytes) {
    this.keyspace = keyspace;
    this.maxMemoryBytes = maxMemoryBytes;
  }

  public void start(Keys keys, boolean full, long nonce) {
    declared = keys;
    memoryFull = full;
    work = 0;
    seed = nonce;
    random = null;
  }

  /** Whether the unit has kept the replica busy for long enough to let others have a turn. */
  public boolean isSpent() {
    return work >= UNIT_WORK;
  }

  /** A number that no other unit has. */
  public long nonce() {
    return seed;
  }

  /** The same sequence on every replica: of the JDK's generators, only this one is specified. */
  Random random() {
    if (random == null) {
      random = new Random(seed);
    }
    return random;
  }
}
