package dev.curia.diskpaxos;

import dev.curia.diskpaxos.synod.Bytes;
import dev.curia.diskpaxos.synod.Change;
import dev.curia.diskpaxos.synod.Value;
import dev.curia.diskpaxos.table.ValueHistory;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;

/** A linearizable compare-and-set register of up to 1,500 bytes. It is safe for many threads. */
public final class Register {
  /** A register's value at one version. */
  public static final class Reading {
    private final ValueHistory history;

    private Reading(ValueHistory history) {
      this.history = history;
    }

    /** Returns how many times the register has been set. */
    public long version() {
      return history.version();
    }

    /** Returns a copy of the value, which is empty at version 0. */
    public byte[] value() {
      return history.value().toArray();
    }
  }

  private static final ThreadLocal<Long> WRITER =
      ThreadLocal.withInitial(SynodCall.RANDOM::nextLong);

  private final Quorum quorum;
  private final int register;

  Register(Quorum quorum, int register) {
    this.quorum = quorum;
    this.register = register;
  }

  /** Returns the current value. */
  public Reading read() throws IOException, InterruptedException {
    return new Reading(ValueHistory.of(quorum.update(register, Change.READ).value()));
  }

  /**
   * Sets the value if the register is still at {@code version}, and returns whether it did.
   *
   * @throws IOException if the outcome is unknown. The write can then still take effect until the
   *     version moves, which calling again ensures.
   */
  public boolean compareAndSet(long version, byte[] value)
      throws IOException, InterruptedException {
    if (value.length > ValueHistory.MAX_VALUE_BYTES) {
      throw new IllegalArgumentException(
          "a value may have " + ValueHistory.MAX_VALUE_BYTES + " bytes, not " + value.length);
    }
    Bytes copy = Bytes.copyOf(value);
    long writer = WRITER.get();
    AtomicBoolean offered = new AtomicBoolean();
    Change change =
        current -> {
          ValueHistory history = ValueHistory.of(current);
          if (history.version() != version) {
            return null;
          }
          offered.set(true);
          return current.next(history.after(writer, copy));
        };
    // If this call fails, a later one must not take its write for its own.
    WRITER.remove();
    Value latest = quorum.update(register, change).value();
    WRITER.set(writer);
    return offered.get()
        && won(ValueHistory.of(latest), new ValueHistory.Write(writer, version + 1));
  }

  private static boolean won(ValueHistory history, ValueHistory.Write ours) throws IOException {
    if (!history.remembers(ours.version())) {
      throw new IOException("outcome unknown: too many other writers have followed");
    }
    return history.writes().contains(ours);
  }
}
