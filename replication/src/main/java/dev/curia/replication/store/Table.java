package dev.curia.replication.store;

import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.State;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.server.LiveCodec;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Values by key: as bytes, or as objects if their codec is a {@link LiveCodec}. */
public final class Table<V> {
  private static final TableEdits.Terms READING =
      new TableEdits.Terms(0, true, () -> "", TimerEdits.NONE, false);

  private final UnaryOperator<byte[]> mask;
  private final @Nullable Cells<V> cells;
  private final LiveCodec<Object> stored;
  private final Store<Object> store;

  /** An empty table. */
  public Table(Codec<V> codec) {
    this(codec, UnaryOperator.identity());
  }

  /** An empty table, whose digest sees each value's bytes only through the mask. */
  @SuppressWarnings("unchecked")
  public Table(Codec<V> codec, UnaryOperator<byte[]> mask) {
    this.mask = mask;
    if (codec instanceof LiveCodec<V> live) {
      cells = null;
      stored = (LiveCodec<Object>) live;
      store = new Store<>();
    } else {
      cells = new Cells<>(codec);
      stored = cells;
      store = new Store<>(cell -> Cells.weight(Cells.length(cell)));
    }
  }

  /** Whether the values are objects, which their machine counts. */
  public boolean isLive() {
    return cells == null;
  }

  /** The number of keys. */
  public long size() {
    return store.size();
  }

  /** The heap that the entries take, unless they are live. */
  public long bytes() {
    return store.bytes();
  }

  /** Has the entries with these hashes fetched from memory together. */
  public void prefetch(int[] hashes, int count) {
    store.prefetch(hashes, count, value -> 0);
  }

  /** The values, for a query. */
  public StateView<V> view(Keys keys, Moment moment, Meter meter) {
    return begin(keys, moment, 0, true, meter, READING).state();
  }

  /** Starts a command. */
  public TableEdits<V> begin(
      Keys keys, Moment moment, long nonce, boolean wanted, Meter meter, TableEdits.Terms terms) {
    Access<Object> access =
        new Access<>(store, keys, moment, nonce, wanted, meter, terms.scheduler());
    return cells == null ? new OfLive<>(access) : new EncodedState<>(store, cells, access, terms);
  }

  private record OfLive<V>(Access<Object> access) implements TableEdits<V> {
    @Override
    @SuppressWarnings("unchecked")
    public State<V> state() {
      return (State<V>) access;
    }

    /** Such a machine keeps within the room by itself. */
    @Override
    public boolean commit(long moreBytes) {
      return true;
    }

    @Override
    public void fail() {
      access.undo();
    }

    @Override
    public void reportChanges(Watcher watcher) {
      throw new UnsupportedOperationException("a machine with a LiveCodec reports its own changes");
    }
  }

  /** The value of a key, in a table that is not live. */
  public @Nullable V get(Key key) {
    Object cell = store.get(key);
    return cell == null ? null : Objects.requireNonNull(cells).value(cell);
  }

  /** Whether the key has a value. */
  public boolean contains(Key key) {
    return store.get(key) != null;
  }

  /** By how much the table would grow if the key had a value of this length. */
  public long growth(Key key, int length) {
    Object old = store.get(key);
    return Cells.weight(length)
        + (old == null ? Store.keyBytes(key) : -Cells.weight(Cells.length(old)));
  }

  /** Visits every entry, in a table that is not live. */
  public void forEach(BiConsumer<Key, V> visitor) {
    Cells<V> decoding = Objects.requireNonNull(cells);
    store.scan(0, Integer.MAX_VALUE, (key, cell) -> visitor.accept(key, decoding.value(cell)));
  }

  /** Removes a key. */
  public void remove(Key key) {
    store.remove(key);
  }

  /** Stores the value that has these bytes, which the codec must be able to read. */
  public void load(Key key, Decoder bytes) {
    store.put(key, stored.decode(bytes));
  }

  /** Starts to take the entries that a {@link Copy} gave in pieces. */
  public Reassembly<?> reassembly() {
    return new Reassembly<>(store::put, stored);
  }

  /** Encodes every value that version 1 left as an object, so that all replicas count alike. */
  public void encodeAll() {
    Cells<V> encoding = cells;
    if (encoding != null) {
      store.scan(0, Integer.MAX_VALUE, (key, cell) -> store.put(key, encoding.bytes(cell)));
    }
  }

  /** Starts to give the sink every entry as it is now, with large ones in pieces if allowed. */
  public Copy<?> copy(Store.Purpose purpose, boolean inPieces, Copy.Sink sink) {
    boolean isCompared = cells != null && purpose == Store.Purpose.DIGEST;
    return new Copy<>(
        store,
        isCompared ? Objects.requireNonNull(cells).compared(mask) : stored,
        purpose,
        inPieces,
        sink);
  }
}
