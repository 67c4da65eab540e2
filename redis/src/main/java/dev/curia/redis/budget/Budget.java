package dev.curia.redis.budget;

import dev.curia.lua.host.Account;

/**
 * The work and the memory that a unit and its requests may take. Collections, strings, replies,
 * patterns and scripts charge it before they act, so a command is bounded whatever its handler
 * does.
 *
 * <p>A charge may depend only on the request and the replicated state: never on a cache, on whether
 * a reply is wanted, or on the shape of a table. Then every replica runs out at the same point.
 */
public final class Budget implements Account {
  /** Takes no charges, and so may be shared by threads. */
  public static final Budget NONE = new Budget(false);

  /** The hard limit on one request. */
  public static final long MAX_WORK = 450 * Cost.MILLISECOND;

  /** More than is ever charged, and still safe to add to. */
  public static final long NO_LIMIT = 1L << 60;

  private final boolean counts;
  private Runnable pulse = () -> {};
  private long work;
  private long workLimit = NO_LIMIT;
  private long checkAt;
  private long keptBytes;
  private long borrowedBytes;
  private long scriptBytes;
  private long byteLimit = NO_LIMIT;
  private long assuredBytes = NO_LIMIT;

  public Budget() {
    this(true);
  }

  private Budget(boolean counts) {
    this.counts = counts;
  }

  /** Starts to count work from zero. The pulse runs after about each millisecond of it. */
  public void start(Runnable everyMillisecond) {
    pulse = everyMillisecond;
    work = 0;
    allow(NO_LIMIT, NO_LIMIT);
  }

  /** Starts a request, which may take the count of work this far, and this much memory. */
  public void allow(long workUpTo, long bytes) {
    limitWork(workUpTo);
    byteLimit = bytes;
    assuredBytes = bytes;
    keptBytes = 0;
    borrowedBytes = 0;
    scriptBytes = 0;
  }

  /** Gives the request more memory, which happens to be free now. */
  public void spare(long bytes) {
    byteLimit += bytes;
  }

  @Override
  public long assuredBytes() {
    return assuredBytes;
  }

  /** Moves the limit on the count of work. */
  public void limitWork(long workUpTo) {
    workLimit = workUpTo;
    checkAt = Math.min(workLimit, (work / Cost.MILLISECOND + 1) * Cost.MILLISECOND);
  }

  public long work() {
    return work;
  }

  /** Charges for work, in the units of {@link Cost}. */
  public void spend(long amount) {
    if (counts) {
      work += amount;
      if (work > checkAt) {
        check();
      }
    }
  }

  private void check() {
    if (work > workLimit) {
      throw OverBudget.ofWork();
    }
    limitWork(workLimit);
    pulse.run();
  }

  /** Charges for copying, comparing or hashing bytes in bulk. */
  public void copy(long bytes) {
    spend(bytes / Cost.BYTES_PER_UNIT);
  }

  /** Charges for memory that is held until the request ends, or longer. */
  public void keep(long bytes) {
    if (counts) {
      keptBytes += bytes;
      allocated(bytes);
    }
  }

  /** Charges for memory that is held until one command ends. */
  public void borrow(long bytes) {
    if (counts) {
      borrowedBytes += bytes;
      allocated(bytes);
    }
  }

  private void allocated(long bytes) {
    if (freeBytes() < 0) {
      throw OverBudget.ofMemory(byteLimit);
    }
    // New memory has to be cleared, and collected later.
    spend(bytes / Cost.NEW_BYTES_PER_UNIT);
  }

  /** What is borrowed now, to {@link #giveBack} down to later. */
  public long borrowedBytes() {
    return borrowedBytes;
  }

  public void giveBack(long downToBytes) {
    if (counts) {
      borrowedBytes = downToBytes;
    }
  }

  @Override
  public void spendSteps(long steps) {
    spend(steps * Cost.SCRIPT_STEP);
  }

  @Override
  public void checkMemory() {
    borrow(0);
  }

  @Override
  public void holdForScript(long bytes) {
    if (counts) {
      scriptBytes = bytes;
    }
  }

  @Override
  public long freeBytes() {
    return byteLimit - keptBytes - borrowedBytes - scriptBytes;
  }

  public long keptBytes() {
    return keptBytes;
  }
}
