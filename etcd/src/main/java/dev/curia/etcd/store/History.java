package dev.curia.etcd.store;

import dev.curia.etcd.api.Refusal;
import dev.curia.etcd.proto.Fact;
import dev.curia.etcd.proto.KeyValue;
import dev.curia.replication.machine.Key;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The keys at every revision since the last compaction. The changes are in the library's store; all
 * that is here is an index over those, and is built again from them.
 */
public final class History {
  /** A key's node, and its places in the hash table and in a lease. */
  private static final int KEY_BYTES = 192;

  private static final byte[] NO_VALUE = {};

  private final Ledger ledger;
  private final Leases leases;
  private final Consumer<Change> listener;
  private final Map<Key, KeyTree.Node> byKey = new HashMap<>();
  private final KeyTree tree = new KeyTree();
  private final ChangeLog log = new ChangeLog();
  private long revision = 1;
  private long compacted = -1;
  private long serial;
  private long liveKeys;
  private boolean isImporting;

  /** How many changes at the head of the log have nothing more to drop for this compaction. */
  private int swept;

  /** The listener hears of each new change. */
  public History(Ledger ledger, Leases leases, Consumer<Change> listener) {
    this.ledger = ledger;
    this.leases = leases;
    this.listener = listener;
  }

  /** Indexes what is stored. The leases must be known. */
  public void load(Fact.@Nullable Marks marks, List<Change> changes, Meter meter) {
    if (marks != null) {
      revision = marks.getRevision();
      serial = marks.getSerial();
      compacted = marks.getCompacted();
      isImporting = marks.getImporting();
    }
    changes.sort((first, second) -> {
      meter.pulse(1);
      return first.revision == second.revision
          ? Long.compare(first.serial, second.serial)
          : Long.compare(first.revision, second.revision);
    });
    for (Change change : changes) {
      change.previous = null;
      index(change, nodeOf(change.key()));
      log.add(change);
      revision = Math.max(revision, change.revision);
      serial = Math.max(serial, change.serial);
      meter.pulse(1);
    }
  }

  public long revision() {
    return revision;
  }

  /** The oldest revision that can be read, or -1 before the first compaction. */
  public long compacted() {
    return compacted;
  }

  public long liveKeys() {
    return liveKeys;
  }

  public boolean isImporting() {
    return isImporting;
  }

  private KeyTree.@Nullable Node nodeOf(byte[] key) {
    return byKey.get(Key.wrap(key));
  }

  /** What the key holds now, if it exists. */
  public @Nullable Change latest(byte[] key) {
    KeyTree.Node node = nodeOf(key);
    return node != null && node.isLive() ? node.latest : null;
  }

  /** Visits, in order, what the span held at the revision, until the visitor returns false. */
  public void scan(Span span, long at, Meter meter, Predicate<Change> visitor) {
    Predicate<KeyTree.Node> asItWas =
        node -> {
          Change change = node.latest;
          for (meter.visit(1); change != null && change.revision > at; change = change.previous) {
            meter.visit(1);
          }
          return change == null || change.isDeletion() || visitor.test(change);
        };
    if (span.isOneKey()) {
      KeyTree.Node node = nodeOf(span.start());
      var _ = node != null && asItWas.test(node);
    } else {
      tree.visit(span, at >= revision, asItWas);
    }
  }

  /**
   * How many keys the span held at the revision: today's count with the changes since undone, if
   * those are few.
   */
  public long count(Span span, long at, Meter meter) {
    int since = at >= revision ? log.size() : log.indexOf(at + 1);
    long[] count = {0};
    if (log.size() - since > tree.count(span, false)) {
      scan(span, at, meter, _ -> ++count[0] > 0);
      return count[0];
    }
    meter.visit(log.size() - since);
    for (int index = since; index < log.size(); index++) {
      Change change = log.get(index);
      if (change.version <= 1 && span.contains(change.key())) {
        count[0] += change.isDeletion() ? 1 : -1;
      }
    }
    return tree.count(span, true) + count[0];
  }

  /** Visits the changes from a kept revision on, until the visitor returns false. */
  public void replay(long from, Predicate<Change> visitor) {
    int index = log.indexOf(from);
    while (index < log.size() && visitor.test(log.get(index))) {
      index++;
    }
  }

  /** The most memory that a put can add. */
  public static long bytesForPut(int keyLength, int valueLength) {
    return Change.heapBytes(keyLength, valueLength)
        + Block.emptyBytes()
        + KEY_BYTES
        + Change.heapBytes(keyLength, 0);
  }

  /**
   * Stores the value at the revision, which is the next or the latest, and gives what it replaces.
   */
  public @Nullable Change put(long at, byte[] key, byte[] value, long lease) {
    KeyTree.Node node = nodeOf(key);
    Change old = node != null && node.isLive() ? node.latest : null;
    append(
        new Change(
            key,
            at,
            ++serial,
            old == null ? at : old.created,
            old == null ? 1 : old.version + 1,
            lease,
            value),
        node);
    return old;
  }

  /** Deletes a key that exists. */
  public void delete(long at, byte[] key) {
    append(new Change(key, at, ++serial, 0, 0, 0, NO_VALUE), nodeOf(key));
  }

  private void append(Change change, KeyTree.@Nullable Node node) {
    index(change, node);
    ledger.add(change);
    log.add(change);
    revision = change.revision;
    listener.accept(change);
  }

  private void index(Change change, KeyTree.@Nullable Node node) {
    boolean wasLive = node != null && node.isLive();
    boolean flips = wasLive == change.isDeletion();
    if (node == null) {
      KeyTree.Node added = new KeyTree.Node(change);
      byKey.put(Key.wrap(added.key), added);
      tree.add(added);
      ledger.charge(KEY_BYTES);
    } else {
      change.shareKey(node.key);
      change.previous = node.latest;
      node.latest = change;
      if (flips) {
        tree.recount(node);
      }
    }
    if (flips) {
      // A key pays for its deletion in advance, so that deleting works when memory is full.
      int sign = wasLive ? -1 : 1;
      liveKeys += sign;
      ledger.charge(sign * Change.heapBytes(change.key().length, 0));
    }
    leases.move(change.previous, change);
  }

  /** Makes earlier revisions unreadable. {@link #sweep} then frees them. */
  public void compact(long at) {
    Refusal.COMPACTED.when(at <= compacted);
    Refusal.FUTURE_REVISION.when(at > revision);
    compacted = at;
    swept = 0;
    writeMarks();
  }

  private void writeMarks() {
    ledger.put(
        Fact.newBuilder()
            .setMarks(
                Fact.Marks.newBuilder()
                    .setRevision(revision)
                    .setSerial(serial)
                    .setCompacted(compacted)
                    .setImporting(isImporting)));
  }

  /**
   * Drops about so many compacted changes, oldest first. It counts only what it drops, since a
   * replica that has just loaded its state has more to pass over than the others.
   */
  public void sweep(int most, Meter meter) {
    for (int left = most; left > 0 && hasGarbage(meter); left--) {
      Change change = log.get(swept);
      drop(replacesGarbage(change) ? Objects.requireNonNull(change.previous) : change);
    }
  }

  /** Whether a compaction has left anything to drop. */
  public boolean hasGarbage(Meter meter) {
    while (swept < log.size() && log.get(swept).revision <= compacted) {
      Change change = log.get(swept);
      if (replacesGarbage(change) || (change.isDeletion() && isGarbage(change))) {
        return true;
      } else if (change.previous != null && change.previous.isDropped) {
        change.previous = null;
      }
      // A watch may still start at the compacted revision itself.
      if (change.revision < compacted) {
        log.removeFirst();
      } else {
        swept++;
      }
      meter.pulse(1);
    }
    return false;
  }

  private boolean replacesGarbage(Change change) {
    return change.previous != null && isGarbage(change.previous);
  }

  private boolean isGarbage(Change superseded) {
    return !superseded.isDropped && superseded.revision < compacted;
  }

  private void drop(Change change) {
    change.isDropped = true;
    ledger.remove(change);
    KeyTree.Node node = nodeOf(change.key());
    if (node != null && node.latest.equals(change)) {
      byKey.remove(Key.wrap(node.key));
      tree.remove(node);
      ledger.charge(-KEY_BYTES);
    }
  }

  /** Starts an import into an empty store, as if all before the revision had been compacted. */
  public void beginImport(long at) {
    revision = at;
    compacted = at;
    isImporting = true;
    writeMarks();
  }

  /** Adds a key that is not there, with the revisions that it had elsewhere. */
  public void adopt(KeyValue kv) {
    Change change =
        new Change(
            kv.getKey().toByteArray(),
            kv.getModRevision(),
            ++serial,
            kv.getCreateRevision(),
            kv.getVersion(),
            kv.getLease(),
            kv.getValue().toByteArray());
    index(change, null);
    ledger.add(change);
  }

  public void endImport() {
    isImporting = false;
    writeMarks();
  }
}
