package dev.curia.redis.data;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Members ordered by score and then by name, with ranks in logarithmic time. */
public final class SortedSetValue extends MemberTable<ScoredMember> {
  private static final int NODE_BYTES = 16;

  private final RankTree tree = new RankTree();

  /** Adds a member whose name is new. The array must not change afterwards. */
  public void add(byte[] name, double score) {
    ScoredMember member = new ScoredMember(name, score);
    append(member);
    tree.insert(member);
    bytes += NODE_BYTES;
  }

  public void rescore(ScoredMember member, double score) {
    tree.remove(member);
    member.score = score;
    tree.insert(member);
  }

  @Override
  void removed(ScoredMember member) {
    tree.remove(member);
    bytes -= NODE_BYTES;
  }

  public int rank(ScoredMember member) {
    return tree.countWhile(other -> other.precedes(member));
  }

  /** The number of members that pass a test, which must hold for a prefix of the order. */
  public int countWhile(Predicate<ScoredMember> test) {
    return tree.countWhile(test);
  }

  /**
   * Like {@link #countWhile}, for a test of names. Names are in order only among equal scores;
   * otherwise the result means little, but must still be the same whatever the tree's shape.
   */
  public int countWhileByName(Predicate<ScoredMember> test) {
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
    List<ScoredMember> members = new ArrayList<>(to - from);
    tree.visit(from, to, members::add);
    return members;
  }

  @Override
  public String type() {
    return "zset";
  }

  @Override
  public Value copy() {
    SortedSetValue copy = new SortedSetValue();
    for (int i = 0; i < size(); i++) {
      copy.add(get(i).name(), get(i).score);
    }
    return copy;
  }
}
