package dev.curia.redis.collection;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * An immutable sorted map, with ranks. A change shares all but one path with the tree that it came
 * from, so to keep an earlier state costs nothing. Its shape is not stored, so no result may depend
 * on it.
 */
public final class Tree<K extends Comparable<K>, T extends Tree.Element<K>> {
  // The one pair of integers for which a single or double rotation always restores the balance.
  private static final int MAX_IMBALANCE = 3;
  private static final int DOUBLE_ROTATION_RATIO = 2;

  private final @Nullable Node<T> root;

  /** What a tree holds. */
  public interface Element<K> {
    K key();

    /** The heap that it takes, with its place in the tree. */
    long bytes();
  }

  private record Node<T>(
      @Nullable Node<T> left, T element, @Nullable Node<T> right, int size, long bytes) {}

  public Tree() {
    this(null);
  }

  private Tree(@Nullable Node<T> root) {
    this.root = root;
  }

  public int size() {
    return size(root);
  }

  private static int size(@Nullable Node<?> node) {
    return node == null ? 0 : node.size;
  }

  /** The sum over the elements. */
  public long bytes() {
    return bytes(root);
  }

  private static long bytes(@Nullable Node<?> node) {
    return node == null ? 0 : node.bytes;
  }

  public @Nullable T find(K key) {
    for (Node<T> node = root; node != null; ) {
      int order = key.compareTo(node.element.key());
      if (order == 0) {
        return node.element;
      }
      node = order < 0 ? node.left : node.right;
    }
    return null;
  }

  /** The element with so many before it. */
  public T at(int rank) {
    Node<T> node = requireNonNull(root);
    int rest = rank;
    for (int before = size(node.left); rest != before; before = size(node.left)) {
      node = requireNonNull(rest < before ? node.left : node.right);
      rest -= rest < before ? 0 : before + 1;
    }
    return node.element;
  }

  /** The number of elements below the key, or up to it. */
  public int countBelow(K key, boolean inclusive) {
    int count = 0;
    for (Node<T> node = root; node != null; ) {
      boolean isBelow = node.element.key().compareTo(key) < (inclusive ? 1 : 0);
      count += isBelow ? size(node.left) + 1 : 0;
      node = isBelow ? node.right : node.left;
    }
    return count;
  }

  /** This tree with the element, in place of any that has its key. */
  public Tree<K, T> with(T element) {
    return new Tree<>(with(root, element));
  }

  private Node<T> with(@Nullable Node<T> node, T element) {
    if (node == null) {
      return node(null, element, null);
    }
    int order = element.key().compareTo(node.element.key());
    return balanced(
        order < 0 ? with(node.left, element) : node.left,
        order == 0 ? element : node.element,
        order > 0 ? with(node.right, element) : node.right);
  }

  public Tree<K, T> without(K key) {
    return new Tree<>(without(root, key));
  }

  private @Nullable Node<T> without(@Nullable Node<T> node, K key) {
    if (node == null) {
      return null;
    }
    int order = key.compareTo(node.element.key());
    if (order < 0) {
      return balanced(without(node.left, key), node.element, node.right);
    } else if (order > 0) {
      return balanced(node.left, node.element, without(node.right, key));
    } else if (node.right == null) {
      return node.left;
    }
    return balanced(node.left, new Tree<K, T>(node.right).at(0), withoutFirst(node.right, 1));
  }

  /** This tree without so many of its lowest elements. */
  public Tree<K, T> withoutFirst(int count) {
    return new Tree<>(withoutFirst(root, count));
  }

  private @Nullable Node<T> withoutFirst(@Nullable Node<T> node, int count) {
    if (node == null || count == 0) {
      return node;
    }
    return count > size(node.left)
        ? withoutFirst(node.right, count - size(node.left) - 1)
        : joined(withoutFirst(node.left, count), node.element, node.right);
  }

  /** Joins a left side that may be far smaller than the right. */
  private Node<T> joined(@Nullable Node<T> left, T element, @Nullable Node<T> right) {
    return right != null && outweighs(right, left, MAX_IMBALANCE)
        ? balanced(joined(left, element, right.left), right.element, right.right)
        : balanced(left, element, right);
  }

  private Node<T> balanced(@Nullable Node<T> left, T element, @Nullable Node<T> right) {
    if (right != null && outweighs(right, left, MAX_IMBALANCE)) {
      Node<T> inner = right.left;
      return inner == null || isLight(inner, right.right)
          ? node(node(left, element, inner), right.element, right.right)
          : node(
              node(left, element, inner.left),
              inner.element,
              node(inner.right, right.element, right.right));
    } else if (left != null && outweighs(left, right, MAX_IMBALANCE)) {
      Node<T> inner = left.right;
      return inner == null || isLight(inner, left.left)
          ? node(left.left, left.element, node(inner, element, right))
          : node(
              node(left.left, left.element, inner.left),
              inner.element,
              node(inner.right, element, right));
    }
    return node(left, element, right);
  }

  private static boolean outweighs(Node<?> heavy, @Nullable Node<?> light, int factor) {
    return heavy.size + 1L > factor * (size(light) + 1L);
  }

  private static boolean isLight(Node<?> inner, @Nullable Node<?> outer) {
    return inner.size + 1L < DOUBLE_ROTATION_RATIO * (size(outer) + 1L);
  }

  private Node<T> node(@Nullable Node<T> left, T element, @Nullable Node<T> right) {
    return new Node<>(
        left,
        element,
        right,
        size(left) + 1 + size(right),
        bytes(left) + element.bytes() + bytes(right));
  }

  int height() {
    return height(root);
  }

  private static int height(@Nullable Node<?> node) {
    return node == null ? 0 : 1 + Math.max(height(node.left), height(node.right));
  }
}
