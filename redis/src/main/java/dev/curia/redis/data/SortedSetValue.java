package dev.curia.redis.data;

import dev.curia.redis.budget.Cost;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Members ordered by score and then by name, with ranks in logarithmic time. */
public final class SortedSetValue extends MemberTable<ScoredMember> {
  private static final int NODE_BYTES = 16;
  private static final int CACHED_LEVELS = 13;

  private RankTree tree = new RankTree();

  SortedSetValue(Changes changes) {
    super(changes);
  }

  /** Adds a member whose name is new. The array must not change afterwards. */
  public void add(byte[] name, double score) {
    append(new ScoredMember(name, score));
  }

  public void rescore(ScoredMember member, double score) {
    keep(MEMBER_OVERHEAD_BYTES / 2, 0);
    replace(member, new ScoredMember(member, score));
  }

  /** A search of the tree, in which equal scores have their names compared. */
  @Override
  long placingCost(ScoredMember member) {
    return searchCost() + levels() * (member.name().length / (8L * Cost.BYTES_PER_UNIT));
  }

  /** The upper levels stay in the processor's cache. */
  private long searchCost() {
    return (long) levels() * Cost.COMPARISON
        + Math.max(0, levels() - CACHED_LEVELS) * (long) Cost.LOOKUP;
  }

  private int levels() {
    return Integer.SIZE - Integer.numberOfLeadingZeros(size());
  }

  @Override
  Runnable saved() {
    RankTree old = tree;
    return () -> tree = old;
  }

  @Override
  void cleared() {
    tree = new RankTree();
  }

  @Override
  void added(ScoredMember member) {
    tree.insert(member);
    bytes += NODE_BYTES;
  }

  @Override
  void removed(ScoredMember member) {
    tree.remove(member);
    bytes -= NODE_BYTES;
  }

  public int rank(ScoredMember member) {
    changes.budget.spend(placingCost(member));
    return tree.countWhile(other -> other.precedes(member));
  }

  /** The number of members that pass a test, which must hold for a prefix of the order. */
  public int countWhile(Predicate<ScoredMember> test) {
    changes.budget.spend(searchCost());
    return tree.countWhile(test);
  }

  /**
   * Like {@link #countWhile}, for a test of names. Names are in order only among equal scores;
   * otherwise the result means little, but must still be the same whatever the tree's shape.
   */
  public int countWhileByName(Predicate<ScoredMember> test, int nameLength) {
    changes.budget.copy((long) levels() * nameLength / 8);
    if (size() == 0 || at(0).score == at(size() - 1).score) {
      return countWhile(test);
    }
    int low = 0;
    int high = size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (test.test(at(middle))) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private ScoredMember at(int rank) {
    return range(rank, rank + 1).get(0);
  }

  /** A new list of the ranks from {@code from} up to but without {@code to}. */
  public List<ScoredMember> range(int from, int to) {
    changes.budget.spend(searchCost());
    changes.budget.borrow((long) Integer.BYTES * (to - from));
    List<ScoredMember> members = new ArrayList<>(to - from);
    tree.visit(
        from,
        to,
        member -> {
          visit(Cost.MEMBER, member.name().length);
          members.add(member);
        });
    return members;
  }

  @Override
  public String type() {
    return "zset";
  }

  @Override
  Value copy(Changes into) {
    SortedSetValue copy = new SortedSetValue(into);
    for (int i = 0; i < size(); i++) {
      ScoredMember member = get(i);
      copy.add(member.name(), member.score);
    }
    return copy;
  }
}
