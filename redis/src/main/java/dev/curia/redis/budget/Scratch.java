package dev.curia.redis.budget;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.RandomAccess;
import org.jspecify.annotations.Nullable;

/** Lists and maps for a command's own use, which charge for each element. */
public final class Scratch {
  /** A reference in an array that grows. */
  private static final int ELEMENT_BYTES = 12;

  private static final int ENTRY_BYTES = 64;

  private Scratch() {}

  /** An empty list. What its elements take is charged where they are made. */
  public static <T> List<T> list(Budget budget) {
    return new ChargedList<>(budget);
  }

  /**
   * An empty map, in order of insertion. Only {@code put} and {@code putIfAbsent} may add to it.
   */
  public static <K, V> Map<K, V> map(Budget budget) {
    return new ChargedMap<>(budget);
  }

  /**
   * Sorts a list whose elements have so many bytes. It charges for the worst case, which no JDK
   * changes.
   */
  public static <T> void sort(
      Budget budget, List<T> list, Comparator<? super T> order, long bytes) {
    int levels = Integer.SIZE - Integer.numberOfLeadingZeros(list.size());
    budget.borrow((long) ELEMENT_BYTES * list.size());
    budget.spend(levels * (2L * Cost.COMPARISON * list.size() + bytes / (4 * Cost.BYTES_PER_UNIT)));
    list.sort(order);
  }

  private static final class ChargedList<T> extends AbstractList<T> implements RandomAccess {
    private final Budget budget;
    private final List<T> elements = new ArrayList<>();

    ChargedList(Budget budget) {
      this.budget = budget;
    }

    @Override
    public void add(int index, T element) {
      budget.borrow(ELEMENT_BYTES);
      budget.copy(elements.size() - index);
      elements.add(index, element);
    }

    @Override
    public T get(int index) {
      return elements.get(index);
    }

    @Override
    public T set(int index, T element) {
      return elements.set(index, element);
    }

    @Override
    public int size() {
      return elements.size();
    }

    @Override
    public void sort(@Nullable Comparator<? super T> order) {
      elements.sort(order);
    }
  }

  @SuppressWarnings("serial")
  private static final class ChargedMap<K, V> extends LinkedHashMap<K, V> {
    private final Budget budget;

    ChargedMap(Budget budget) {
      this.budget = budget;
    }

    @Override
    public @Nullable V put(K key, V value) {
      return charged(super.put(key, value));
    }

    @Override
    public @Nullable V putIfAbsent(K key, V value) {
      return charged(super.putIfAbsent(key, value));
    }

    private @Nullable V charged(@Nullable V old) {
      budget.spend(Cost.LOOKUP);
      budget.borrow(old == null ? ENTRY_BYTES : 0);
      return old;
    }
  }
}
