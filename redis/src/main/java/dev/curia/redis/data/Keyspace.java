package dev.curia.redis.data;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.curia.redis.budget.Budget;
import dev.curia.redis.budget.Cost;
import dev.curia.redis.budget.Scratch;
import dev.curia.redis.events.Announcer;
import dev.curia.redis.events.EventClass;
import dev.curia.redis.events.KeyspaceListener;
import dev.curia.redis.events.TopicKind;
import dev.curia.redis.key.StoredKeys;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.State;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.server.Controls;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The replicated state as Redis commands see it. Every access goes through here, which is what
 * keeps expiry, watch marks, notifications and the census right, charges the budget, and lets a
 * request be taken back.
 *
 * <p>Expiry is a write: whoever finds a key past its deadline deletes it, so that no later reader
 * with a slower clock can see it alive.
 */
public final class Keyspace {
  /** A watch on a key with no value is dropped after this long, and its transaction aborts. */
  public static final long ABSENT_WATCH_MILLIS = 10 * 60_000;

  /** A read outside the order found an expired key, and has to be ordered to delete it. */
  public static final class NeedsOrdering extends RuntimeException {
    private static final long serialVersionUID = 1;

    private NeedsOrdering() {
      super(null, null, false, false);
    }
  }

  /** With more watches than this on keys that have no value, a flush ends them. */
  private static final int WATCHES_PAST_FLUSH = 1024;

  /** A checkpoint in progress copies about this much of a value that is about to change. */
  private static final int SAVED_BYTES = 256;

  /** What the library and the census hold to take back a put or a remove. */
  private static final int RECORD_BYTES = 112;

  /** The empty store and census that take the place of the old ones. */
  private static final int FLUSH_BYTES = 2048;

  private final Budget budget;
  private final Changes changes;
  private final KeyspaceStats census = new KeyspaceStats();
  private final Announcer announcer;
  private final Settings settings = new Settings();
  private KeyspaceListener listener = KeyspaceListener.NONE;
  private @Nullable StateView<Value> view;
  private @Nullable State<Value> state;
  private long nowMillis;

  /** A keyspace that charges this budget. */
  public Keyspace(Budget budget) {
    this.budget = budget;
    changes = new Changes(budget);
    announcer = new Announcer(budget);
  }

  public Budget budget() {
    return budget;
  }

  /** Starts a request. In version 1 none could be taken back. */
  public void begin(boolean undoable) {
    changes.begin(undoable);
  }

  /** Makes the changes of the request final. */
  public void commit() {
    changes.keep();
    settle(true);
  }

  /** Takes back all that the request has changed or published. */
  public void rollBack() {
    if (state != null) {
      Controls.of(state).undoChanges();
    }
    changes.undo();
    settle(false);
  }

  private void settle(boolean kept) {
    if (state != null) {
      Controls.of(state).keepChanges();
    }
    announcer.settle(kept);
  }

  /** Lets go of what the library holds for a request that cannot be taken back anyway. */
  public void afterCommand() {
    if (!changes.isRecording()) {
      commit();
    }
  }

  /** An empty collection, which no key holds yet. */
  public <T extends CollectionValue> T create(Class<T> type) {
    CollectionValue empty;
    if (type == ListValue.class) {
      empty = new ListValue(changes);
    } else if (type == StreamValue.class) {
      empty = new StreamValue(changes);
    } else if (type == HashValue.class) {
      empty = new HashValue(changes);
    } else {
      empty = type == SetValue.class ? new SetValue(changes) : new SortedSetValue(changes);
    }
    return type.cast(empty);
  }

  /** A string with a copy of these bytes, which no key holds yet. */
  public StringValue create(byte[] bytes) {
    return StringValue.of(bytes, 0, bytes.length, budget);
  }

  /** An equal value, with no deadline, which no key holds yet. */
  public Value copyOf(Value value) {
    return value.copy(changes);
  }

  public KeyspaceStats census() {
    return census;
  }

  public KeyspaceListener listener() {
    return listener;
  }

  public void listen(KeyspaceListener newListener) {
    listener = newListener;
    announcer.listener = newListener;
  }

  /** Starts an ordered command. */
  public void open(State<Value> ordered) {
    openForReading(ordered);
    state = ordered;
    changes.startUnit();
  }

  /** Starts a read that may change nothing. */
  public void openForReading(StateView<Value> unordered) {
    view = unordered;
    state = null;
    nowMillis = unordered.nowMicros() / 1000;
  }

  /** Rebuilds all that is derived from the state. */
  public void restored(StateView<Value> restored) {
    view = restored;
    state = null;
    var _ = census.clear();
    long cursor = 0;
    do {
      cursor = restored.scan(cursor, 4096, this::recount);
    } while (cursor != 0);
    budget.start(() -> {});
    settings.load((HashValue) restored.get(StoredKeys.SETTINGS));
    listener.restored();
  }

  private void recount(Key key, Value value) {
    value.expiryEntry = null;
    census.added(key, value);
  }

  private StateView<Value> view() {
    return requireNonNull(view);
  }

  private State<Value> state() {
    if (state == null) {
      throw new NeedsOrdering();
    }
    return state;
  }

  public long nowMillis() {
    return nowMillis;
  }

  /** The time that new deadlines count from, which is later only while the clocks leave a doubt. */
  public long latestMillis() {
    return view().latestMicros() / 1000;
  }

  public long nowMicros() {
    return view().nowMicros();
  }

  /** The value, which must not be changed. */
  public @Nullable Value find(Key key) {
    Value value = visible(unexpired(key, read(key)));
    census.lookups++;
    census.misses += value == null ? 1 : 0;
    return value;
  }

  private @Nullable Value read(Key key) {
    budget.spend(Cost.LOOKUP + key.length() / Cost.BYTES_PER_UNIT);
    return inHand(view().get(key));
  }

  private @Nullable Value inHand(@Nullable Value value) {
    if (value instanceof CollectionValue collection && collection.changes != changes) {
      collection.changes = changes;
    }
    return value;
  }

  /** The value, with all that may change about it recorded, apart from its content. */
  private @Nullable Value toChange(Key key) {
    Value value = editable(key);
    if (value != null) {
      saveHeader(key, value);
    }
    return value;
  }

  private @Nullable Value editable(Key key) {
    budget.spend(Cost.LOOKUP + key.length() / Cost.BYTES_PER_UNIT);
    Value value = inHand(state().edit(key));
    if (value != null && changes.isRecording()) {
      budget.keep(Math.min(value.bytes(), SAVED_BYTES) / 2);
    }
    return value;
  }

  private void saveHeader(Key key, Value value) {
    if (changes.isRecording()) {
      long mark = value.watchMark;
      long deadlineMillis = value.deadlineMillis;
      changes.onUndo(() -> restore(key, value, mark, deadlineMillis));
    }
  }

  private void restore(Key key, Value value, long mark, long deadlineMillis) {
    value.watchMark = mark;
    value.deadlineMillis = deadlineMillis;
    census.deadlines.update(key, value);
    if (value instanceof CollectionValue collection) {
      census.resized(collection);
    }
  }

  /** The value, which must not be changed, and must be of this type if there is one. */
  public <T extends Value> @Nullable T find(Key key, Class<T> type) {
    return checked(find(key), type);
  }

  /** The collection, to change in place and then report as {@link #changed}. */
  public <T extends CollectionValue> @Nullable T edit(Key key, Class<T> type) {
    return checked(edit(key), type);
  }

  private @Nullable Value edit(Key key) {
    return visible(unexpired(key, toChange(key)));
  }

  /** The collection to add to, stored empty if there was none. It must not stay empty. */
  public <T extends CollectionValue> T editOrCreate(Key key, Class<T> type) {
    T collection = edit(key, type);
    if (collection == null) {
      collection = create(type);
      put(key, collection);
    }
    checkRoom(collection);
    return collection;
  }

  /** Refuses a collection that has reached the limit of its size. */
  public static void checkRoom(CollectionValue collection) {
    if (collection.bytes() > CollectionValue.MAX_BYTES) {
      throw new ErrorReply("ERR the " + collection.type() + " is over the limit of 512 MiB");
    }
  }

  private @Nullable Value unexpired(Key key, @Nullable Value value) {
    if (value == null || value.dueMillis() >= nowMillis) {
      return value;
    }
    listener.expiring(key);
    if (value.deadlineMillis >= nowMillis) {
      return expireFields(key, (HashValue) value, Budget.NO_LIMIT);
    }
    remove(key);
    if (!KeyspaceStats.isHidden(key, value)) {
      census.expiredKeys++;
      announce(EventClass.EXPIRED, "expired", key);
    }
    return null;
  }

  /** Removes a hash's expired fields, or as many as this much work allows. */
  private @Nullable Value expireFields(Key key, HashValue hash, long work) {
    if (hash.isOver(nowMillis)) {
      remove(key);
      announce(EventClass.HASH, "hexpired", key);
      announce(EventClass.GENERIC, "del", key);
      return null;
    }
    toChange(key);
    long start = budget.work();
    do {
      hash.removeFirstToExpire();
    } while (hash.firstDeadlineMillis() < nowMillis && budget.work() - start < work);
    changed(key, hash, EventClass.HASH, "hexpired");
    return hash;
  }

  /** Deletes the key if it has expired, or some of its fields that have. */
  public void reclaim(Key key) {
    Value value = read(key);
    if (value instanceof HashValue hash
        && hash.deadlineMillis >= nowMillis
        && hash.dueMillis() < nowMillis) {
      listener.expiring(key);
      expireFields(key, hash, Cost.MILLISECOND);
    } else {
      unexpired(key, value);
    }
  }

  private static @Nullable Value visible(@Nullable Value value) {
    return value instanceof WatchTombstone ? null : value;
  }

  private static <T extends Value> @Nullable T checked(@Nullable Value value, Class<T> type) {
    if (value != null && !type.isInstance(value)) {
      throw ErrorReply.wrongType();
    }
    return type.cast(value);
  }

  /** Records a change to a collection, and deletes it if it is now empty. */
  public void changed(Key key, CollectionValue collection, EventClass event, String name) {
    collection.watchMark = 0;
    resized(key, collection);
    listener.modified(key);
    announce(event, name, key);
    if (collection.isVoid()) {
      remove(key);
      announce(EventClass.GENERIC, "del", key);
    }
  }

  /**
   * Records a change that neither a watch nor a client's cache sees, such as one to a stream's
   * groups.
   */
  public void resized(Key key, CollectionValue collection) {
    census.resized(collection);
    if (collection instanceof HashValue hash) {
      budget.keep(hash.hasDeadlines() ? KeyspaceStats.deadlineBytes(key) : 0);
      census.deadlines.update(key, hash);
    } else if (collection instanceof StreamValue) {
      listener.ready(key);
    }
  }

  /** Stores a value that no key holds, with the deadline that it has. */
  public void put(Key key, Value value) {
    budget.spend(Cost.LOOKUP + Cost.CHANGE);
    budget.keep(KeyspaceStats.keyBytes(key, value) + RECORD_BYTES);
    value.watchMark = 0;
    Value old = state().put(key, value);
    recounted(key, old, value);
    changes.onUndoPaid(() -> recounted(key, value, old));
    if (value instanceof CollectionValue || old instanceof StreamValue) {
      listener.ready(key);
    }
    if (visible(value) != null) {
      listener.modified(key);
    }
    if (visible(old) == null && !(value instanceof WatchTombstone)) {
      announce(EventClass.NEW_KEY, "new", key);
    }
  }

  private void recounted(Key key, @Nullable Value old, @Nullable Value value) {
    if (old != null) {
      census.removed(key, old);
    }
    if (value != null) {
      census.added(key, value);
    }
  }

  /** Removes a key with no notification. */
  public void remove(Key key) {
    State<Value> ordered = state();
    budget.spend(Cost.LOOKUP + Cost.CHANGE + key.length() / Cost.BYTES_PER_UNIT);
    budget.keep(RECORD_BYTES);
    Value old = ordered.remove(key);
    recounted(key, old, null);
    changes.onUndoPaid(() -> recounted(key, null, old));
    if (old instanceof StreamValue) {
      listener.ready(key);
    }
    if (visible(old) != null) {
      listener.modified(key);
    }
  }

  /**
   * Removes the value of a key that has one, with no notification, and gives it to be put
   * elsewhere.
   */
  public Value take(Key key) {
    // Asking to edit lets a snapshot in progress save the value before it changes.
    Value value = requireNonNull(toChange(key));
    remove(key);
    return value;
  }

  /** Deletes a key as DEL does, and returns whether it had a value. */
  public boolean delete(Key key) {
    boolean present = find(key) != null;
    if (present) {
      remove(key);
      announce(EventClass.GENERIC, "del", key);
    }
    return present;
  }

  /** Stores the result of a command such as SUNIONSTORE, or deletes the key if that is empty. */
  public void store(Key key, CollectionValue result, EventClass event, String name) {
    checkRoom(result);
    if (result.size() == 0) {
      delete(key);
    } else {
      put(key, result);
      announce(event, name, key);
    }
  }

  /** Replaces any value with a copy of these bytes, in place where a string was. */
  public void setString(Key key, byte[] array, int offset, int length, long deadlineMillis) {
    if (unexpired(key, editable(key)) instanceof StringValue string) {
      int before = string.length();
      string.assign(changes, array, offset, length);
      resized(before, length);
      listener.modified(key);

      if (string.watchMark != 0 || string.deadlineMillis != deadlineMillis) {
        saveHeader(key, string);
        setDeadline(key, string, deadlineMillis);
      }
    } else {
      StringValue string = StringValue.of(array, offset, length, budget);
      string.deadlineMillis = deadlineMillis;
      put(key, string);
    }
  }

  /** Overwrites part of a string, which grows as needed, and returns its new length. */
  public int writeString(Key key, long position, byte[] array, int offset, int length) {
    StringValue string = checked(edit(key), StringValue.class);
    StringValue.checkLength(position, length);
    if (string == null) {
      string = new StringValue(new byte[0]);
      put(key, string);
    }
    int before = string.length();
    string.write(changes, (int) position, array, offset, length);
    resized(before, string.length());
    string.watchMark = 0;
    listener.modified(key);
    return string.length();
  }

  private void resized(int before, int after) {
    if (before != after) {
      changes.onUndo(() -> census.resized(after, before));
      census.resized(before, after);
    }
  }

  /** Changes the deadline of a key that has a value. */
  public void setDeadline(Key key, long deadlineMillis) {
    setDeadline(key, requireNonNull(toChange(key)), deadlineMillis);
    listener.modified(key);
  }

  private void setDeadline(Key key, Value value, long deadlineMillis) {
    value.watchMark = 0;
    if (value.deadlineMillis != deadlineMillis) {
      budget.spend(2 * Cost.CHANGE);
      budget.keep(KeyspaceStats.deadlineBytes(key));
      value.deadlineMillis = deadlineMillis;
      census.deadlines.update(key, value);
    }
  }

  /** Returns a mark that the key keeps until it changes, giving it this one if it has none. */
  public long watch(Key key, long newMark) {
    Value value = unexpired(key, toChange(key));
    if (value == null) {
      value = new WatchTombstone();
      put(key, value);
    }
    long mark = value.watchMark == 0 ? newMark : value.watchMark;
    if (value instanceof WatchTombstone) {
      setDeadline(key, value, latestMillis() + ABSENT_WATCH_MILLIS);
    }
    value.watchMark = mark;
    return mark;
  }

  public boolean stillHasMark(Key key, long mark) {
    Value value = unexpired(key, read(key));
    return value != null && value.watchMark == mark;
  }

  /** Like {@link StateView#scan}, over the keys that clients see. It may visit none. */
  public long scan(long cursor, int count, BiConsumer<Key, Value> visitor) {
    List<Key> expired = Scratch.list(budget);
    // A table that was once large may have many empty places to pass.
    budget.spend(Cost.MICROSECOND);
    long next =
        view()
            .scan(
                cursor,
                count,
                (key, value) -> {
                  budget.spend(2 * Cost.MEMBER + key.length() / Cost.BYTES_PER_UNIT);
                  if (value.isOver(nowMillis)) {
                    budget.borrow(KeyspaceStats.KEY_OVERHEAD_BYTES / 4);
                    expired.add(key);
                  } else if (!KeyspaceStats.isHidden(key, value)) {
                    visitor.accept(key, requireNonNull(inHand(value)));
                  }
                });
    expired.forEach(this::find);
    return next;
  }

  /** Deletes every key that clients see, but for these. */
  public void flush(List<Key> spared) {
    boolean endsWatches =
        changes.isRecording() && census.hiddenKeys() - census.scripts() > WATCHES_PAST_FLUSH;
    Map<Key, Value> kept = Scratch.map(budget);
    for (Key key : endsWatches ? StoredKeys.internalAmong(census.hiddenKeys) : census.hiddenKeys) {
      kept.put(key, toSpare(key));
    }
    spared.forEach(key -> kept.put(key, toSpare(key)));
    budget.spend(Cost.MICROSECOND + 4L * Cost.CHANGE * kept.size());
    budget.keep(FLUSH_BYTES);
    state().clear();
    changes.onUndoPaid(census.clear());
    kept.forEach(state()::put);
    kept.forEach(this::recount);
    listener.flushed();
  }

  private Value toSpare(Key key) {
    Value value = requireNonNull(toChange(key));
    ExpiryIndex.Entry entry = value.expiryEntry;
    changes.onUndo(() -> value.expiryEntry = entry);
    budget.keep(KeyspaceStats.keyBytes(key, value) + RECORD_BYTES);
    return value;
  }

  /**
   * A cached script. Its key is only declared as read, so its deadline is left to the reclaimer.
   */
  public @Nullable StringValue script(Key key) {
    return (StringValue) read(key);
  }

  public void flushScripts() {
    StoredKeys.internalAmong(census.hiddenKeys).stream()
        .filter(StoredKeys::isScript)
        .toList()
        .forEach(this::remove);
  }

  public Settings settings() {
    return settings;
  }

  /** Sets or removes a setting. It needs every key, since all commands read the settings. */
  public void changeSetting(String name, byte @Nullable [] value) {
    HashValue before = settings.stored;
    changes.onUndo(() -> settings.load(before));
    HashValue hash = editOrCreate(StoredKeys.SETTINGS, HashValue.class);
    Key field = Key.wrap(name.getBytes(ISO_8859_1));
    if (value == null) {
      hash.remove(field);
    } else {
      hash.put(field, value);
    }
    changed(StoredKeys.SETTINGS, hash, EventClass.HASH, "hset");
    settings.load(hash.isVoid() ? null : hash);
    listener.settingsChanged();
  }

  /** Publishes a keyspace notification, if its class is chosen. */
  public void announce(EventClass event, String name, Key key) {
    announcer.announce(settings.notifications(), event, name, key);
  }

  /** Publishes a message, and returns to how many of this replica's subscriptions. */
  public int publish(TopicKind kind, byte[] channel, byte[] message) {
    return announcer.publish(kind, channel, message);
  }
}
