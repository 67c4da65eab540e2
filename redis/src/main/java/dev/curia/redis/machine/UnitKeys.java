package dev.curia.redis.machine;

import dev.curia.redis.command.KeySpec;
import dev.curia.replication.machine.Key;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.function.Predicate;

/** Gathers the keys of a unit, until there are so many that it says "all keys" instead. */
public final class UnitKeys implements KeySpec.Declaration {
  /** Keys are sent twice, so very long ones are better left out. */
  private static final int MAX_KEY_BYTES = 128 << 10;

  /** How many of the first slots are searched for a repeat. */
  private static final int REMEMBERED_SLOTS = 16;

  private final IntSupplier maxKeys;
  private final Predicate<Key> scriptIsCached;
  private final Predicate<Key> scriptStrays;
  private final int[] firstWrittenSlots = new int[REMEMBERED_SLOTS];
  final List<Key> written = new ArrayList<>();
  final List<Key> read = new ArrayList<>();
  private boolean all;
  private int keyBytes;
  boolean publishes;

  /** The database of the requests that are declared next. */
  public int database;

  public UnitKeys(IntSupplier maxKeys, Predicate<Key> scriptIsCached, Predicate<Key> scriptStrays) {
    this.scriptStrays = scriptStrays;
    this.maxKeys = maxKeys;
    this.scriptIsCached = scriptIsCached;
  }

  /** About what the keys add to a unit. */
  public int bytes() {
    return keyBytes;
  }

  public boolean isAll() {
    return all;
  }

  @Override
  public void key(Key key) {
    int slot = key.slot();
    for (int i = Math.min(written.size(), REMEMBERED_SLOTS) - 1; i >= 0; i--) {
      if (firstWrittenSlots[i] == slot) {
        return;
      }
    }
    if (written.size() < REMEMBERED_SLOTS) {
      firstWrittenSlots[written.size()] = slot;
    }
    add(written, key);
  }

  @Override
  public void writesInternal(Key key) {
    key(key);
  }

  @Override
  public void readsInternal(Key key) {
    if (!read.subList(0, Math.min(read.size(), REMEMBERED_SLOTS)).contains(key)) {
      add(read, key);
    }
  }

  @Override
  public void cachesScript(Key key) {
    if (!scriptIsCached.test(key)) {
      key(key);
    }
  }

  @Override
  public void runsScript(Key key) {
    if (scriptStrays.test(key)) {
      all();
    }
  }

  @Override
  public void publishes() {
    publishes = true;
  }

  @Override
  public void channel(Key name) {
    key(name);
  }

  @Override
  public int database() {
    return database;
  }

  private void add(List<Key> keys, Key key) {
    if (all
        || written.size() + read.size() >= maxKeys.getAsInt()
        || key.length() > MAX_KEY_BYTES - keyBytes) {
      all();
    } else {
      keys.add(key.copy());
      keyBytes += key.length();
    }
  }

  @Override
  public void all() {
    clear();
    all = true;
  }

  public void addAll(UnitKeys other) {
    other.written.forEach(this::key);
    other.read.forEach(this::readsInternal);
    publishes |= other.publishes;

    if (other.all) {
      all();
    }
  }

  public void clear() {
    written.clear();
    read.clear();
    keyBytes = 0;
    all = false;
    publishes = false;
  }
}
