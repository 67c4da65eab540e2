package dev.curia.redis.data;

import dev.curia.redis.budget.Cost;
import dev.curia.redis.collection.Ring;
import dev.curia.replication.machine.Key;
import java.util.AbstractList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.RandomAccess;
import org.jspecify.annotations.Nullable;

/**
 * Members by name and by index. The order of the indexes is stored, so every replica iterates and
 * picks alike, also one that was restored from a snapshot.
 *
 * <p>A removal moves the last member into the gap. Members thus only ever move down, and a scan
 * from the top misses none that stays.
 */
public abstract sealed class MemberTable<M extends Member> extends CollectionValue
    permits SetValue, HashValue, SortedSetValue {
  static final int MEMBER_OVERHEAD_BYTES = 136;
  private static final int EMPTY_BYTES = 160;
  private static final int SMALL = 64;

  /** Names that are chosen to collide cost only a tree's search here, since keys are comparable. */
  private Map<Key, M> byName = new HashMap<>(4);

  Ring<M> inOrder = new Ring<>();
  private int greatestSize;

  MemberTable(Changes changes) {
    super(changes, EMPTY_BYTES);
  }

  @Override
  public final int size() {
    return inOrder.size();
  }

  public final @Nullable M find(Key name) {
    changes.budget.spend(Cost.LOOKUP + name.length() / Cost.BYTES_PER_UNIT);
    return byName.get(name);
  }

  /** Like {@link #find}, outside any request. */
  final @Nullable M peek(Key name) {
    return byName.get(name);
  }

  public final M get(int index) {
    M member = inOrder.get(index);
    visit(Cost.MEMBER, member.name().length);
    return member;
  }

  /** A view of the members by index. */
  public final List<M> members() {
    return new Members();
  }

  private final class Members extends AbstractList<M> implements RandomAccess {
    @Override
    public M get(int index) {
      return MemberTable.this.get(index);
    }

    @Override
    public int size() {
      return inOrder.size();
    }
  }

  /** Adds a member whose name is new. */
  final void append(M member) {
    changes.budget.spend(Cost.CHANGE + placingCost(member));
    keep(MEMBER_OVERHEAD_BYTES, member.name().length);
    if (needsUndo()) {
      changes.onUndo(() -> unlink(member));
    }
    member.index = size();
    link(member);
  }

  /** Puts a member of the same name in the place of another. */
  final void replace(M old, M member) {
    changes.budget.spend(Cost.CHANGE + 2 * placingCost(member));
    if (needsUndo()) {
      changes.onUndo(() -> swap(member, old));
    }
    swap(old, member);
  }

  private void swap(M old, M member) {
    removed(old);
    member.index = old.index;
    inOrder.set(member.index, member);
    byName.put(member.key(), member);
    added(member);
  }

  /** Returns whether there was such a member. */
  public final boolean remove(Key name) {
    M member = find(name);
    if (member != null) {
      remove(member);
    }
    return member != null;
  }

  final void remove(M member) {
    changes.budget.spend(Cost.CHANGE + placingCost(member));
    if (needsUndo()) {
      changes.onUndo(() -> link(member));
    }
    unlink(member);
  }

  /** Puts the member at its index, and any that is there at the end: the reverse of a removal. */
  private void link(M member) {
    M last = member.index == size() ? member : inOrder.get(member.index);
    int index = member.index;
    last.index = size();
    inOrder.push(false, last);
    inOrder.set(index, member);
    byName.put(member.key(), member);
    greatestSize = Math.max(greatestSize, size());
    count(1, MEMBER_OVERHEAD_BYTES, member.name());
    added(member);
  }

  private void unlink(M member) {
    byName.remove(member.key());
    M last = inOrder.pop(false);
    if (last != member) {
      last.index = member.index;
      inOrder.set(last.index, last);
    }
    count(-1, MEMBER_OVERHEAD_BYTES, member.name());
    removed(member);
    if (greatestSize > SMALL && size() < greatestSize / 8) {
      // The JDK's maps never give memory back.
      byName = new HashMap<>(byName);
      greatestSize = size();
    }
  }

  /** Removes distinct members of this table. */
  public final void removeAll(List<M> members) {
    if (members.size() < size()) {
      members.forEach(member -> remove(member.key()));
    } else {
      clear();
    }
  }

  private void clear() {
    Map<Key, M> oldNames = byName;
    Ring<M> oldOrder = inOrder;
    long oldBytes = bytes;
    long oldPadding = paddingBytes;
    if (needsUndo()) {
      Runnable restoreMore = saved();
      changes.onUndo(() -> {
        byName = oldNames;
        inOrder = oldOrder;
        bytes = oldBytes;
        paddingBytes = oldPadding;
        greatestSize = size();
        restoreMore.run();
      });
    }
    byName = new HashMap<>(4);
    inOrder = new Ring<>();
    bytes = EMPTY_BYTES;
    paddingBytes = 0;
    greatestSize = 0;
    cleared();
  }

  /** What it costs to put the member into any further index, or to take it out. */
  long placingCost(M member) {
    return 0;
  }

  void added(M member) {}

  void removed(M member) {}

  /** What brings back any further index after {@link #cleared}. */
  Runnable saved() {
    return () -> {};
  }

  void cleared() {}
}
