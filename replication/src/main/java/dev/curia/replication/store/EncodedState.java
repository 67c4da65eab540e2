package dev.curia.replication.store;

import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Page;
import dev.curia.replication.machine.Range;
import dev.curia.replication.machine.State;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * An ordinary machine's view of its {@link Cells}. Each value that it is given is a new object.
 * Those that it puts or edits are encoded when the command ends, since it may go on changing them
 * until then.
 */
final class EncodedState<V> implements State<V>, TableEdits<V> {
  /** An edited value up to this length is encoded again after each command. */
  private static final int SMALL_BYTES = 1024;

  /** A longer one is measured only so often that it costs about this many bytes a command. */
  private static final int MEASURED_BYTES = 256;

  /** With less room than this, an edit is made on a copy, so that it can be refused. */
  private static final int TIGHT_BYTES = 32 << 10;

  private final Store<Object> store;
  private final Cells<V> cells;
  private final Access<Object> access;
  private final Terms terms;
  private final long bytesBefore;
  private final List<Touch> touches = new ArrayList<>(2);
  private boolean hasEditedInPlace;

  /** If someone watches: each key that is changed so far, and whether it had a value. */
  private final @Nullable Map<Key, Boolean> changed;

  private boolean isCleared;

  /** A value that the command has in hand. */
  private static final class Touch {
    final Key key;
    final Cells.Live cell;
    final @Nullable Object before;
    final boolean isEdit;
    int start;
    int length = -1;

    Touch(Key key, Cells.Live cell, @Nullable Object before, boolean isEdit) {
      this.key = key;
      this.cell = cell;
      this.before = before;
      this.isEdit = isEdit;
    }

    @SuppressWarnings("ReferenceEquality")
    boolean isInPlace() {
      return before instanceof Cells.Live live && live.value() == cell.value();
    }
  }

  EncodedState(Store<Object> store, Cells<V> cells, Access<Object> access, Terms terms) {
    this.store = store;
    this.cells = cells;
    this.access = access;
    this.terms = terms;
    this.bytesBefore = store.bytes();
    this.changed = terms.isWatched() ? new LinkedHashMap<>() : null;
  }

  @Override
  public State<V> state() {
    return this;
  }

  private @Nullable V valueOf(@Nullable Object cell) {
    return cell == null ? null : cells.value(cell);
  }

  @Override
  public @Nullable V get(Key key) {
    return valueOf(access.get(key));
  }

  @Override
  public @Nullable V put(Key key, V value) {
    Cells.Live cell = new Cells.Live(Objects.requireNonNull(value, "value"), 0, terms.name());
    Object old = access.put(key, cell);
    touches.add(new Touch(key, cell, old, false));
    noteChange(key, old);
    return valueOf(old);
  }

  @Override
  public @Nullable V remove(Key key) {
    Object old = access.remove(key);
    noteChange(key, old);
    return valueOf(old);
  }

  private void noteChange(Key key, @Nullable Object old) {
    if (changed != null) {
      changed.putIfAbsent(key.copy(), old != null);
    }
  }

  @Override
  public void reportChanges(Watcher watcher) {
    if (isCleared) {
      watcher.cleared();
    }
    Objects.requireNonNull(changed)
        .forEach((key, existed) -> {
          Object cell = store.get(key);
          if (cell != null) {
            // A short array is overwritten by the next command.
            byte[] bytes = cells.bytes(cell);
            watcher.changed(key, bytes.length <= Copy.EARLY_BYTES ? bytes.clone() : bytes);
          } else if (existed) {
            watcher.changed(key, null);
          }
        });
  }

  private void forgetChanges() {
    if (changed != null) {
      changed.clear();
    }
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // Each command has a name object of its own.
  public @Nullable V edit(Key key) {
    Object old = access.edit(key);
    if (old == null || (old instanceof Cells.Live live && live.author() == terms.name())) {
      return valueOf(old);
    }
    boolean inPlace = old instanceof Cells.Live && !isTight();
    hasEditedInPlace |= inPlace;
    V value = cells.value(inPlace ? old : cells.bytes(old));
    Cells.Live cell = new Cells.Live(value, Cells.length(old), terms.name());
    // Not through the access, since an edit outlasts a failure.
    store.put(key, cell);
    touches.add(new Touch(key, cell, old, true));
    noteChange(key, old);
    return value;
  }

  private boolean isTight() {
    return access.room().freeBytes() < TIGHT_BYTES + 4L * terms.length();
  }

  @Override
  public boolean commit(long moreBytes) {
    if (!terms.encodes()) {
      return true;
    }
    Encoder out = new Encoder(touches.isEmpty() ? 0 : 128);
    long growth = moreBytes + store.bytes() - bytesBefore;
    try {
      for (Touch touch : touches) {
        growth += encode(touch, out);
      }
    } catch (Exception e) {
      takeBack();
      throw e;
    }
    // What was changed in place cannot be taken back, which is why that needs ample room.
    if (growth > 0 && !hasEditedInPlace && growth > access.room().freeBytes()) {
      takeBack();
      return false;
    }
    touches.forEach(touch -> keep(touch, out));
    access.noteStored(out.size());
    return true;
  }

  /** Returns by how much the cell will grow. */
  @SuppressWarnings("ReferenceEquality")
  private long encode(Touch touch, Encoder out) {
    touch.length = -1;
    if (store.get(touch.key) != touch.cell || (touch.isEdit && !isDue(touch.cell.length()))) {
      return 0;
    }
    touch.start = out.size();
    cells.encodeChecked(cells.value(touch.cell), out);
    touch.length = out.size() - touch.start;
    return Cells.weight(touch.length) - Cells.weight(touch.cell.length());
  }

  /** The nonce makes the same choice on every replica. */
  private boolean isDue(int length) {
    return length <= SMALL_BYTES
        || !hasEditedInPlace
        || Math.floorMod(nonce(), length) < MEASURED_BYTES + 4L * terms.length();
  }

  private void keep(Touch touch, Encoder out) {
    if (touch.length < 0) {
      return;
    }
    if (touch.isEdit && touch.length > SMALL_BYTES) {
      store.put(touch.key, new Cells.Live(touch.cell.value(), touch.length, terms.name()));
      return;
    }
    // No snapshot holds on to so short an array, and using it again spares the collector.
    byte[] bytes =
        touch.before instanceof byte[] old
                && old.length == touch.length
                && old.length <= Copy.EARLY_BYTES
                && touch.key.length() <= Copy.EARLY_BYTES
            ? old
            : new byte[touch.length];
    System.arraycopy(out.array(), touch.start, bytes, 0, bytes.length);
    store.put(touch.key, bytes);
  }

  private void takeBack() {
    access.undoChanges();
    for (int i = touches.size() - 1; i >= 0; i--) {
      Touch touch = touches.get(i);
      if (touch.isEdit && !touch.isInPlace()) {
        store.put(touch.key, Objects.requireNonNull(touch.before));
      }
    }
    touches.clear();
    forgetChanges();
    isCleared = false;
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public void fail() {
    access.undo();
    forgetChanges();
    for (Touch touch : touches) {
      if (touch.isEdit && store.get(touch.key) == touch.cell) {
        noteChange(touch.key, touch.before);
      }
    }
    try {
      commit(0);
    } catch (Exception unencodable) {
      // The edits are lost too, and the command has failed already.
    }
  }

  @Override
  public void clear() {
    access.clear();
    forgetChanges();
    isCleared = true;
  }

  @Override
  public long size() {
    return access.size();
  }

  @Override
  public void schedule(Key key, long atMicros, Object command) {
    access.schedule(key, atMicros, command);
  }

  @Override
  public boolean cancel(Key key) {
    return access.cancel(key);
  }

  @Override
  public Page<V> scan(Range range, int limit) {
    Page<Object> page = access.scan(range, limit);
    return new Page<>(
        page.entries().stream()
            .map(entry -> Map.entry(entry.getKey(), cells.value(entry.getValue())))
            .toList(),
        page.rest());
  }

  @Override
  public long scan(long cursor, int count, BiConsumer<Key, V> visitor) {
    return access.scan(cursor, count, (key, cell) -> visitor.accept(key, cells.value(cell)));
  }

  @Override
  public long nowMicros() {
    return access.nowMicros();
  }

  @Override
  public long latestMicros() {
    return access.latestMicros();
  }

  @Override
  public int version() {
    return access.version();
  }

  @Override
  public long nonce() {
    return access.nonce();
  }
}
