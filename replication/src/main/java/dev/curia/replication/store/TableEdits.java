package dev.curia.replication.store;

import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.State;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One command's changes to a {@link Table}, from its start until they are kept or taken back. */
public interface TableEdits<V> {
  /** What the machine is given. */
  State<V> state();

  /**
   * Keeps the changes, unless they and these further bytes need more than the room. It throws if a
   * value cannot be encoded. In both cases nothing is left of them.
   *
   * @return whether they were kept
   */
  boolean commit(long moreBytes);

  /** The machine has thrown: takes back the puts and removes. */
  void fail();

  /** Tells what has stayed of the changes, once for each key. Call it after the end. */
  void reportChanges(Watcher watcher);

  /**
   * What the replica knows of the command.
   *
   * @param length that of its bytes
   * @param encodes false in version 1, where a value that could not be encoded did not fail it
   * @param name gives its name, also later
   * @param scheduler takes its timers
   * @param isWatched whether {@link #reportChanges} will be called
   */
  record Terms(
      int length,
      boolean encodes,
      Supplier<String> name,
      TimerEdits scheduler,
      boolean isWatched) {}

  /** Hears what a command has changed. */
  interface Watcher {
    /** Every key was removed, before the changes that follow. */
    void cleared();

    /** The key has a value with these bytes, which the watcher may keep, or none. */
    void changed(Key key, byte @Nullable [] value);
  }
}
