package dev.curia.redis.data;

import dev.curia.replication.machine.Key;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
  private static final int MEMBER_OVERHEAD_BYTES = 136;
  private static final int SMALL = 64;

  private Map<Key, M> byName = new HashMap<>(4);
  private List<M> inOrder = new ArrayList<>(2);
  private int greatestSize;
  long bytes = 160;

  @Override
  public final int size() {
    return inOrder.size();
  }

  @Override
  public final long bytes() {
    return bytes;
  }

  public final @Nullable M find(Key name) {
    return byName.get(name);
  }

  public final M get(int index) {
    return inOrder.get(index);
  }

  /** A view of the members by index. */
  public final List<M> members() {
    return Collections.unmodifiableList(inOrder);
  }

  /** Adds a member whose name is new. */
  final void append(M member) {
    member.index = inOrder.size();
    inOrder.add(member);
    byName.put(member.key(), member);
    greatestSize = Math.max(greatestSize, size());
    bytes += MEMBER_OVERHEAD_BYTES + member.name().length;
  }

  /** Returns whether there was such a member. */
  public final boolean remove(Key name) {
    M member = byName.remove(name);
    if (member == null) {
      return false;
    }
    M last = inOrder.remove(size() - 1);
    if (last != member) {
      last.index = member.index;
      inOrder.set(last.index, last);
    }
    bytes -= MEMBER_OVERHEAD_BYTES + member.name().length;
    removed(member);
    if (greatestSize > SMALL && size() < greatestSize / 8) {
      // The JDK's collections never give memory back.
      byName = new HashMap<>(byName);
      inOrder = new ArrayList<>(inOrder);
      greatestSize = size();
    }
    return true;
  }

  public final void removeAll(List<M> members) {
    members.forEach(member -> remove(member.key()));
  }

  abstract void removed(M member);
}
