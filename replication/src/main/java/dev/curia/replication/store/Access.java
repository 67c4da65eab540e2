package dev.curia.replication.store;

import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.Page;
import dev.curia.replication.machine.Range;
import dev.curia.replication.machine.State;
import dev.curia.replication.server.Controls;
import dev.curia.replication.server.Room;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One command's or query's use of the store: held to the keys that it declared, and able to take
 * back its puts and removes.
 */
public final class Access<V> implements State<V>, Controls<V> {
  private static final int USES_PER_PULSE = 1024;

  private final Store<V> store;
  private final Keys keys;
  private final Moment moment;
  private final long nonce;
  private final boolean resultWanted;
  private final Meter meter;
  private final TimerEdits scheduler;
  private int uses;

  /** What takes back each change, oldest first. */
  private @Nullable List<Runnable> undoes;

  /** How many of those came before the last clear ended. */
  private int cleared;

  /** Access for a command that sets no timer. */
  public Access(
      Store<V> store, Keys keys, Moment moment, long nonce, boolean resultWanted, Meter meter) {
    this(store, keys, moment, nonce, resultWanted, meter, TimerEdits.NONE);
  }

  Access(
      Store<V> store,
      Keys keys,
      Moment moment,
      long nonce,
      boolean resultWanted,
      Meter meter,
      TimerEdits scheduler) {
    this.scheduler = scheduler;
    this.meter = meter;
    this.store = store;
    this.keys = keys;
    this.moment = moment;
    this.nonce = nonce;
    this.resultWanted = resultWanted;
  }

  /** Takes back every put and remove since the last clear, for a command that has failed. */
  public void undo() {
    undoDownTo(cleared);
  }

  @Override
  public void undoChanges() {
    undoDownTo(0);
    cleared = 0;
  }

  private void undoDownTo(int kept) {
    while (undoes != null && undoes.size() > kept) {
      countUse();
      undoes.remove(undoes.size() - 1).run();
    }
  }

  @Override
  public void keepChanges() {
    if (undoes != null) {
      undoes.clear();
      cleared = 0;
    }
  }

  @Override
  public Room room() {
    return meter.room();
  }

  @Override
  public void pulse() {
    meter.pulse();
  }

  @Override
  public void noteStored(long bytes) {
    meter.noteStored(bytes);
  }

  @Override
  public void noteRefusal() {
    meter.noteRefusal();
  }

  private void countUse() {
    if (++uses % USES_PER_PULSE == 0) {
      meter.pulse();
    }
  }

  @Override
  public @Nullable V get(Key key) {
    countUse();
    if (!keys.mayRead(key)) {
      throw new IllegalStateException("the key '" + key + "' was not declared");
    }
    return store.get(key);
  }

  @Override
  public @Nullable V put(Key key, V value) {
    return noted(key, store.put(writable(key), Objects.requireNonNull(value, "value")));
  }

  @Override
  public @Nullable V remove(Key key) {
    return noted(key, store.remove(writable(key)));
  }

  @Override
  public @Nullable V edit(Key key) {
    return store.edit(writable(key));
  }

  @Override
  public void clear() {
    requireAll("clear");
    undoes().add(store.clear());
    cleared = undoes().size();
  }

  @Override
  public long size() {
    requireAll("size");
    return store.size();
  }

  @Override
  public void schedule(Key key, long atMicros, Object command) {
    scheduler.schedule(writable(key), atMicros, Objects.requireNonNull(command, "command"));
  }

  @Override
  public boolean cancel(Key key) {
    return scheduler.cancel(writable(key));
  }

  @Override
  public Page<V> scan(Range range, int limit) {
    if (limit < 1) {
      throw new IllegalArgumentException("a page needs a limit of at least 1, not " + limit);
    } else if (!keys.mayRead(range)) {
      throw new IllegalStateException("the range " + range + " was not declared");
    }
    meter.pulse();
    return store.scan(range, limit, meter::pulse);
  }

  @Override
  public long scan(long cursor, int count, BiConsumer<Key, V> visitor) {
    requireAll("scan");
    meter.pulse();
    long next = cursor < 0 ? Store.END : store.scan(cursor, count, visitor);
    return next == Store.END ? 0 : next;
  }

  @Override
  public void prefetch(int[] hashCodes, int count, ToIntFunction<V> probe) {
    store.prefetch(hashCodes, count, probe);
  }

  @Override
  public long nowMicros() {
    return moment.nowMicros();
  }

  @Override
  public long latestMicros() {
    return moment.latestMicros();
  }

  @Override
  public int version() {
    return moment.version();
  }

  @Override
  public long nonce() {
    return nonce;
  }

  @Override
  public boolean resultWanted() {
    return resultWanted;
  }

  private @Nullable V noted(Key key, @Nullable V old) {
    undoes().add(old == null ? () -> store.remove(key) : () -> store.put(key, old));
    return old;
  }

  private List<Runnable> undoes() {
    if (undoes == null) {
      undoes = new ArrayList<>(2);
    }
    return undoes;
  }

  private Key writable(Key key) {
    countUse();
    if (!keys.mayWrite(key)) {
      throw new IllegalStateException("the key '" + key + "' was not declared as written");
    }
    return key;
  }

  private void requireAll(String call) {
    if (!keys.isAll()) {
      throw new IllegalStateException(call + " needs Keys.all()");
    }
  }
}
