package dev.curia.replication.server;

import dev.curia.replication.machine.StateView;
import java.util.function.ToIntFunction;

/**
 * What a machine with a {@link LiveCodec} needs, to keep its own accounts of memory and time.
 *
 * @param <V> a stored value
 */
public interface Controls<V> {
  /** The controls of the command or query that was given this state. */
  @SuppressWarnings("unchecked")
  static <V> Controls<V> of(StateView<V> state) {
    if (state instanceof Controls<?> controls) {
      return (Controls<V>) controls;
    }
    throw new IllegalArgumentException("only a machine with a LiveCodec has controls");
  }

  /**
   * Whether someone at this replica waits for the result. If not, the command may skip building it,
   * but must change the state exactly as it would otherwise.
   */
  boolean resultWanted();

  /**
   * Hints that the keys with the first {@code count} of these hash codes are about to be used. It
   * has no effect but speed: a few dozen are fetched from memory in the time of a few.
   *
   * @param probe reads the part of a value that will be needed, and does nothing else
   */
  void prefetch(int[] hashCodes, int count, ToIntFunction<V> probe);

  /** The memory that the command may take, as of its start. */
  Room room();

  /** Lets the replica show its peers that it is alive. Call it about every millisecond of work. */
  void pulse();

  /**
   * Notes bytes that were stored, whatever was freed meanwhile. A checkpoint in progress still
   * holds what was freed, so the replica paces commands by this.
   */
  void noteStored(long bytes);

  /** Notes that a request was refused because the data is at its limit, for the log and alerts. */
  void noteRefusal();

  /** Makes the puts, removes and clears so far final, even if the command then fails. */
  void keepChanges();

  /** Takes back the puts, removes and clears that are not final. */
  void undoChanges();
}
