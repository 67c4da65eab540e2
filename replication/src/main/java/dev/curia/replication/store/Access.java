package dev.curia.replication.store;

import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.State;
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
public final class Access<V> implements State<V> {
  private final Store<V> store;
  private final Keys keys;
  private final Moment moment;
  private final long nonce;
  private final boolean resultWanted;
  private @Nullable List<Change<V>> changes;

  private record Change<V>(Key key, @Nullable V old) {}

  /** Access for a command. */
  public Access(Store<V> store, Keys keys, Moment moment, long nonce, boolean resultWanted) {
    this.store = store;
    this.keys = keys;
    this.moment = moment;
    this.nonce = nonce;
    this.resultWanted = resultWanted;
  }

  /** Takes back every put and remove. */
  public void undo() {
    for (int i = changes == null ? -1 : changes.size() - 1; i >= 0; i--) {
      Change<V> change = Objects.requireNonNull(changes).get(i);
      V old = change.old();
      if (old == null) {
        store.remove(change.key());
      } else {
        store.put(change.key(), old);
      }
    }
  }

  /** Replaces each value that was put by what a restart would read back. */
  public void reread(Codec<V> codec) {
    if (changes == null) {
      return;
    }
    for (Key key : changes.stream().map(Change::key).distinct().toList()) {
      V value = store.get(key);
      if (value != null) {
        store.put(key, Codecs.reread(codec, value));
      }
    }
  }

  @Override
  public @Nullable V get(Key key) {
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
    changes = null;
    store.clear();
  }

  @Override
  public long size() {
    requireAll("size");
    return store.size();
  }

  @Override
  public long scan(long cursor, int count, BiConsumer<Key, V> visitor) {
    requireAll("scan");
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
    if (changes == null) {
      changes = new ArrayList<>(2);
    }
    changes.add(new Change<>(key, old));
    return old;
  }

  private Key writable(Key key) {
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
