package dev.curia.redis.collection;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Elements by index, with constant time at both ends. They lie in pages, which a {@link #fork}
 * shares until either side writes to them.
 */
public final class Ring<T> {
  private static final int PAGE_BITS = 10;
  private static final int PAGE = 1 << PAGE_BITS;
  private static final int MIN_CAPACITY = 4;
  private static final int REFERENCE_BYTES = 4;

  private @Nullable Object[][] pages;
  private boolean @Nullable [] shared;
  private int mask;
  private int head;
  private int size;

  public Ring() {
    this(new Object[][] {new Object[MIN_CAPACITY]}, MIN_CAPACITY - 1);
  }

  private Ring(@Nullable Object[][] pages, int mask) {
    this.pages = pages;
    this.mask = mask;
  }

  /** A copy, in time for each page and not each element. */
  public Ring<T> fork() {
    shared = new boolean[pages.length];
    Arrays.fill(shared, true);
    Ring<T> copy = new Ring<>(pages.clone(), mask);
    copy.shared = shared.clone();
    copy.head = head;
    copy.size = size;
    return copy;
  }

  /** The most that a fork takes, with writes to a run of so many elements. */
  public long forkBytes(int written) {
    return 64 + REFERENCE_BYTES * (written + 4L * size / PAGE + 2L * Math.min(PAGE, 4L * size));
  }

  public int size() {
    return size;
  }

  @SuppressWarnings({"unchecked", "NullAway"})
  public T get(int index) {
    int slot = (head + index) & mask;
    return (T) pages[slot >>> PAGE_BITS][slot & (PAGE - 1)];
  }

  public void set(int index, @Nullable T element) {
    int slot = (head + index) & mask;
    int page = slot >>> PAGE_BITS;
    if (shared != null && shared[page]) {
      pages[page] = pages[page].clone();
      shared[page] = false;
    }
    pages[page][slot & (PAGE - 1)] = element;
  }

  public void push(boolean first, T element) {
    if (size > mask) {
      resize(2 * size);
    }
    head = first ? (head - 1) & mask : head;
    set(first ? 0 : size, element);
    size++;
  }

  public T pop(boolean first) {
    T element = get(first ? 0 : size - 1);
    set(first ? 0 : size - 1, null);
    head = first ? (head + 1) & mask : head;
    size--;
    if (mask >= MIN_CAPACITY && size <= mask / 4) {
      resize((mask + 1) / 2);
    }
    return element;
  }

  private void resize(int capacity) {
    @Nullable Object[][] resized =
        new Object[Math.max(1, capacity / PAGE)][Math.min(capacity, PAGE)];
    for (int i = 0; i < size; i++) {
      resized[i >>> PAGE_BITS][i & (PAGE - 1)] = get(i);
    }
    pages = resized;
    shared = null;
    mask = capacity - 1;
    head = 0;
  }
}
