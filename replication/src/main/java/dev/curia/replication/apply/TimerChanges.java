package dev.curia.replication.apply;

import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Version;
import dev.curia.replication.model.Program;
import dev.curia.replication.store.TimerEdits;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;

/** What the command in hand has done to the timers. It takes effect only if the command does. */
final class TimerChanges<C> implements TimerEdits {
  private final Program<C, ?, ?> program;
  private final Supplier<TimedTable<Timer>> timers;

  /** Empty stands for a timer that is cancelled. */
  private Map<Key, Optional<Timer>> changes = Map.of();

  private Version version = Version.FIRST;
  private long serial;

  TimerChanges(Program<C, ?, ?> program, Supplier<TimedTable<Timer>> timers) {
    this.program = program;
    this.timers = timers;
  }

  void begin(Version cluster, long nonce) {
    version = cluster;
    serial = nonce;
    if (!changes.isEmpty()) {
      changes = Map.of();
    }
  }

  @Override
  public void schedule(Key key, long atMicros, Object command) {
    if (version.curia() == 1) {
      throw new IllegalStateException("timers need a release after 0.1.0 on every member");
    }
    change(key, Optional.of(new Timer(atMicros, serial, checked(key, command))));
  }

  /** A timer whose command no replica could run would stop them all, at a time of its choosing. */
  @SuppressWarnings("unchecked")
  private byte[] checked(Key key, Object command) {
    Encoder out = new Encoder();
    program.commands().encode((C) command, out);
    if (out.size() + key.length() > Timer.MAX_BYTES) {
      throw new IllegalArgumentException("a timer's key and command may have 64 KiB at most");
    }
    byte[] bytes = out.toBytes();
    C decoded = Item.decodeCommand(new Decoder(bytes), program, true);
    Objects.requireNonNull(program.machine().keys(decoded), "a command's keys");
    if (program.machine().versionOf(decoded) > version.machine()) {
      throw new IllegalArgumentException(
          "a timer's command needs a later version than the cluster's");
    }
    return bytes;
  }

  @Override
  public boolean cancel(Key key) {
    Optional<Timer> changed = changes.get(key);
    boolean wasSet = changed == null ? timers.get().table.contains(key) : changed.isPresent();
    change(key, Optional.empty());
    return wasSet;
  }

  private void change(Key key, Optional<Timer> timer) {
    if (changes.isEmpty()) {
      changes = new LinkedHashMap<>();
    }
    changes.put(key.copy(), timer);
  }

  /** At most how much the timers would grow. */
  long growth() {
    long growth = 0;
    if (!changes.isEmpty()) {
      for (Map.Entry<Key, Optional<Timer>> change : changes.entrySet()) {
        if (change.getValue().isPresent()) {
          growth +=
              timers
                  .get()
                  .growth(change.getKey(), timers.get().encode(change.getValue().get()).length);
        }
      }
    }
    return growth;
  }

  void commit(Quota quota) {
    if (!changes.isEmpty()) {
      changes.forEach((key, timer) ->
          timer.ifPresentOrElse(
              set -> quota.noteStored(timers.get().put(key, set)), () -> timers.get().remove(key)));
    }
  }
}
