package dev.curia.redis.data;

import static java.util.Objects.requireNonNull;

import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A weight-balanced search tree, whose subtree sizes give both the balance and the ranks. Its shape
 * is not stored, so no result may depend on it.
 */
final class RankTree {
  // The one pair of integers for which a single or double rotation always restores the balance.
  private static final int MAX_IMBALANCE = 3;
  private static final int DOUBLE_ROTATION_RATIO = 2;

  private @Nullable ScoredMember root;

  void insert(ScoredMember member) {
    member.left = null;
    member.right = null;
    member.subtreeSize = 1;
    root = insert(root, member);
  }

  private static ScoredMember insert(@Nullable ScoredMember node, ScoredMember member) {
    if (node == null) {
      return member;
    }
    if (member.precedes(node)) {
      setLeft(node, insert(node.left, member));
    } else {
      setRight(node, insert(node.right, member));
    }
    return balance(node);
  }

  /**
   * Most links on a path stay as they are. Storing one all the same would have the collector scan
   * its part of the heap again.
   */
  private static void setLeft(ScoredMember node, @Nullable ScoredMember child) {
    if (node.left != child) {
      node.left = child;
    }
  }

  private static void setRight(ScoredMember node, @Nullable ScoredMember child) {
    if (node.right != child) {
      node.right = child;
    }
  }

  void remove(ScoredMember member) {
    root = remove(requireNonNull(root), member);
  }

  private static @Nullable ScoredMember remove(ScoredMember node, ScoredMember member) {
    if (node == member) {
      return join(node.left, node.right);
    }
    if (member.precedes(node)) {
      setLeft(node, remove(requireNonNull(node.left), member));
    } else {
      setRight(node, remove(requireNonNull(node.right), member));
    }
    return balance(node);
  }

  private static @Nullable ScoredMember join(
      @Nullable ScoredMember left, @Nullable ScoredMember right) {
    if (left == null || right == null) {
      return left == null ? right : left;
    }
    ScoredMember successor = right;
    while (successor.left != null) {
      successor = successor.left;
    }
    successor.right = remove(right, successor);
    successor.left = left;
    return balance(successor);
  }

  /** The number of members that pass a test, which must hold for a prefix of the order. */
  int countWhile(Predicate<ScoredMember> test) {
    int count = 0;
    ScoredMember node = root;
    while (node != null) {
      if (test.test(node)) {
        count += weight(node.left);
        node = node.right;
      } else {
        node = node.left;
      }
    }
    return count;
  }

  /** Visits the ranks from {@code from} up to but without {@code to}, in order. */
  void visit(int from, int to, Consumer<ScoredMember> visitor) {
    visit(root, from, to, visitor);
  }

  private static void visit(
      @Nullable ScoredMember node, int from, int to, Consumer<ScoredMember> visitor) {
    if (node == null || to <= 0 || from >= node.subtreeSize) {
      return;
    }
    int rank = weight(node.left) - 1;
    visit(node.left, from, to, visitor);
    if (from <= rank && rank < to) {
      visitor.accept(node);
    }
    visit(node.right, from - rank - 1, to - rank - 1, visitor);
  }

  private static ScoredMember balance(ScoredMember node) {
    int leftWeight = weight(node.left);
    int rightWeight = weight(node.right);
    if (rightWeight > MAX_IMBALANCE * leftWeight) {
      ScoredMember right = requireNonNull(node.right);
      if (weight(right.left) >= DOUBLE_ROTATION_RATIO * weight(right.right)) {
        node.right = rotateRight(right);
      }
      return rotateLeft(node);
    }
    if (leftWeight > MAX_IMBALANCE * rightWeight) {
      ScoredMember left = requireNonNull(node.left);
      if (weight(left.right) >= DOUBLE_ROTATION_RATIO * weight(left.left)) {
        node.left = rotateLeft(left);
      }
      return rotateRight(node);
    }
    node.subtreeSize = leftWeight + rightWeight - 1;
    return node;
  }

  private static ScoredMember rotateLeft(ScoredMember node) {
    ScoredMember top = requireNonNull(node.right);
    node.right = top.left;
    top.left = resized(node);
    return resized(top);
  }

  private static ScoredMember rotateRight(ScoredMember node) {
    ScoredMember top = requireNonNull(node.left);
    node.left = top.right;
    top.right = resized(node);
    return resized(top);
  }

  private static ScoredMember resized(ScoredMember node) {
    node.subtreeSize = weight(node.left) + weight(node.right) - 1;
    return node;
  }

  private static int weight(@Nullable ScoredMember node) {
    return node == null ? 1 : node.subtreeSize + 1;
  }
}
