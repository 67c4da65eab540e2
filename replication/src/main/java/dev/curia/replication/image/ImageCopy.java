package dev.curia.replication.image;

import dev.curia.replication.apply.Image;
import dev.curia.replication.apply.Quota;
import dev.curia.replication.store.Copy;
import dev.curia.replication.store.Store;
import dev.curia.replication.store.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** One pass over the tables as they are now, while commands go on changing them. */
public final class ImageCopy {
  /** While memory is short, commands may store one byte for so many that are copied. */
  private static final int PACE = 8;

  private final Quota quota;
  private final long storedAtStart;
  private final long usedAtStart;
  private final List<Copy<?>> copies = new ArrayList<>();

  ImageCopy(
      Image<?> image,
      Quota quota,
      Store.Purpose purpose,
      boolean inPieces,
      Function<Chunks.Kinds, Copy.Sink> sinks) {
    this.quota = quota;
    this.storedAtStart = quota.storedBytes();
    this.usedAtStart = quota.usedBytes();
    for (Table<?> table : image.tables()) {
      copies.add(table.copy(purpose, inPieces, sinks.apply(Chunks.TABLES.get(copies.size()))));
    }
  }

  /** Does about as much work as copying this many bytes, and tells whether any is left. */
  boolean advance(int bytes) {
    return copies.stream().anyMatch(copy -> copy.advance(bytes));
  }

  /** Whether it holds so much that commands have replaced, that they must wait for it. */
  public boolean holdsBack() {
    long held = sum(Copy::heldBytes);
    long stored = quota.storedBytes() - storedAtStart - work() / PACE;
    // Both are bounds on what the data takes now, with what is held.
    return held > 0 && Math.min(quota.usedBytes() + held, usedAtStart + stored) > quota.mostBytes();
  }

  public void cancel() {
    copies.forEach(Copy::cancel);
  }

  public long work() {
    return sum(Copy::work);
  }

  private long sum(ToLongFunction<Copy<?>> figure) {
    long sum = 0;
    for (Copy<?> copy : copies) {
      sum += figure.applyAsLong(copy);
    }
    return sum;
  }

  /** What a codec threw at a value, which is then missing. */
  public @Nullable RuntimeException failure() {
    return copies.get(0).failure();
  }
}
