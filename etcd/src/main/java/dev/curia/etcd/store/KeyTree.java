package dev.curia.etcd.store;

import java.util.Arrays;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Every key that has a kept change, in order. It is an AVL tree whose nodes count the keys below
 * them, since each page of a range must tell how many keys the whole range has.
 */
final class KeyTree {
  private @Nullable Node root;

  /** One key. */
  static final class Node {
    final byte[] key;

    /** Call {@link #recount} after it turns into a deletion, or back. */
    Change latest;

    private @Nullable Node left;
    private @Nullable Node right;
    private int height;
    private int all;
    private int live;

    Node(Change first) {
      key = first.key();
      latest = first;
    }

    boolean isLive() {
      return !latest.isDeletion();
    }
  }

  void add(Node node) {
    root = with(root, node);
  }

  void recount(Node node) {
    root = with(root, node);
  }

  void remove(Node node) {
    root = without(Objects.requireNonNull(root), node);
  }

  /** The keys in the span: only those that exist now, or also the deleted ones. */
  long count(Span span, boolean onlyLive) {
    byte[] end = span.end();
    long upToEnd = end == null ? size(root, onlyLive) : countBelow(end, onlyLive);
    return Math.max(0, upToEnd - countBelow(span.start(), onlyLive));
  }

  private long countBelow(byte[] key, boolean onlyLive) {
    long count = 0;
    for (Node node = root; node != null; ) {
      if (Arrays.compareUnsigned(node.key, key) < 0) {
        count += size(node, onlyLive) - size(node.right, onlyLive);
        node = node.right;
      } else {
        node = node.left;
      }
    }
    return count;
  }

  /** Visits the keys of the span in order, until the visitor returns false. */
  void visit(Span span, boolean onlyLive, Predicate<Node> visitor) {
    new Walk(span, onlyLive, visitor).through(root, false, false);
  }

  private record Walk(Span span, boolean onlyLive, Predicate<Node> visitor) {
    /** The flags spare comparisons in a subtree that is known to lie within a bound. */
    boolean through(@Nullable Node node, boolean isPastStart, boolean isBeforeEnd) {
      if (node == null || size(node, onlyLive) == 0) {
        return true;
      }
      boolean pastStart = isPastStart || !span.startsAfter(node.key);
      boolean beforeEnd = isBeforeEnd || span.endsAfter(node.key);
      if (pastStart && !through(node.left, isPastStart, beforeEnd)) {
        return false;
      } else if (pastStart && beforeEnd && (node.isLive() || !onlyLive) && !visitor.test(node)) {
        return false;
      }
      return !beforeEnd || through(node.right, pastStart, isBeforeEnd);
    }
  }

  private static Node with(@Nullable Node tree, Node node) {
    if (tree == null || tree.equals(node)) {
      return counted(node);
    } else if (Arrays.compareUnsigned(node.key, tree.key) < 0) {
      setLeft(tree, with(tree.left, node));
    } else {
      setRight(tree, with(tree.right, node));
    }
    return balanced(tree);
  }

  /**
   * Most links on a path stay as they are. Storing one all the same would have the collector scan
   * its part of the heap again.
   */
  private static void setLeft(Node tree, @Nullable Node child) {
    if (!Objects.equals(tree.left, child)) {
      tree.left = child;
    }
  }

  private static void setRight(Node tree, @Nullable Node child) {
    if (!Objects.equals(tree.right, child)) {
      tree.right = child;
    }
  }

  private static @Nullable Node without(Node tree, Node node) {
    if (tree.equals(node)) {
      return joined(tree.left, tree.right);
    } else if (Arrays.compareUnsigned(node.key, tree.key) < 0) {
      setLeft(tree, without(Objects.requireNonNull(tree.left), node));
    } else {
      setRight(tree, without(Objects.requireNonNull(tree.right), node));
    }
    return balanced(tree);
  }

  private static @Nullable Node joined(@Nullable Node left, @Nullable Node right) {
    if (left == null || right == null) {
      return left == null ? right : left;
    }
    Node least = right;
    while (least.left != null) {
      least = least.left;
    }
    least.right = without(right, least);
    least.left = left;
    return balanced(least);
  }

  private static Node balanced(Node node) {
    int lean = lean(node);
    if (lean > 1 && node.left != null) {
      node.left = lean(node.left) < 0 ? turnedLeft(node.left) : node.left;
      return turnedRight(node);
    } else if (lean < -1 && node.right != null) {
      node.right = lean(node.right) > 0 ? turnedRight(node.right) : node.right;
      return turnedLeft(node);
    }
    return counted(node);
  }

  private static Node turnedRight(Node node) {
    Node top = Objects.requireNonNull(node.left);
    node.left = top.right;
    top.right = counted(node);
    return counted(top);
  }

  private static Node turnedLeft(Node node) {
    Node top = Objects.requireNonNull(node.right);
    node.right = top.left;
    top.left = counted(node);
    return counted(top);
  }

  private static Node counted(Node node) {
    node.height = 1 + Math.max(height(node.left), height(node.right));
    node.all = size(node.left, false) + 1 + size(node.right, false);
    node.live = size(node.left, true) + (node.isLive() ? 1 : 0) + size(node.right, true);
    return node;
  }

  private static int lean(Node node) {
    return height(node.left) - height(node.right);
  }

  private static int height(@Nullable Node node) {
    return node == null ? 0 : node.height;
  }

  private static int size(@Nullable Node node, boolean onlyLive) {
    if (node == null) {
      return 0;
    }
    return onlyLive ? node.live : node.all;
  }
}
