package dev.curia.redis.data;

import static java.util.Objects.requireNonNull;

import dev.curia.redis.budget.Cost;
import dev.curia.replication.machine.Key;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A map from strings to strings, each of which may have a deadline. */
public final class HashValue extends MemberTable<HashValue.Field> {
  private static final int VALUE_OVERHEAD_BYTES = 24;
  private static final int DEADLINE_OVERHEAD_BYTES = 112;

  private static final Comparator<Field> BY_DEADLINE =
      Comparator.comparingLong(Field::deadlineMillis)
          .thenComparingInt(field -> field.key().hashCode())
          .thenComparing(Field::key);

  /** The fields that have a deadline, while there are any. */
  private @Nullable TreeSet<Field> expiring;

  /** A name and its value. */
  public static sealed class Field extends Member {
    private final byte[] value;

    private Field(byte[] name, byte[] value) {
      super(name);
      this.value = value;
    }

    private Field(Field other, byte[] value) {
      super(other);
      this.value = value;
    }

    public final byte[] value() {
      return value;
    }

    /** When the field expires, or {@link Value#FOREVER}. */
    public final long deadlineMillis() {
      return this instanceof ExpiringField field ? field.millis : FOREVER;
    }
  }

  /** A class of its own, so that other fields need no room for a deadline. */
  private static final class ExpiringField extends Field {
    private final long millis;

    ExpiringField(Field other, byte[] value, long millis) {
      super(other, value);
      this.millis = millis;
    }
  }

  HashValue(Changes changes) {
    super(changes);
  }

  public byte @Nullable [] value(Key name) {
    Field field = find(name);
    return field == null ? null : field.value();
  }

  /** Like {@link #value}, outside any request. */
  public byte @Nullable [] peekValue(Key name) {
    Field field = peek(name);
    return field == null ? null : field.value();
  }

  /** The names, outside any request. */
  public List<Key> peekNames() {
    return IntStream.range(0, size()).mapToObj(i -> inOrder.get(i).key()).toList();
  }

  /** Returns whether the field is new. It loses any deadline. */
  public boolean put(Key name, byte[] value) {
    return put(name, value, _ -> FOREVER);
  }

  /** The same, with a deadline that follows from the old one. */
  public boolean put(Key name, byte[] value, LongUnaryOperator deadline) {
    Field field = find(name);
    long deadlineMillis = deadline.applyAsLong(field == null ? FOREVER : field.deadlineMillis());
    keep(2 * VALUE_OVERHEAD_BYTES, value.length);
    if (field == null) {
      append(timed(new Field(name.toBytes(), value), deadlineMillis));
    } else {
      replace(field, timed(new Field(field, value), deadlineMillis));
    }
    return field == null;
  }

  public void setDeadline(Field field, long deadlineMillis) {
    keep(2 * VALUE_OVERHEAD_BYTES, 0);
    replace(field, timed(new Field(field, field.value()), deadlineMillis));
  }

  private Field timed(Field field, long deadlineMillis) {
    if (deadlineMillis == FOREVER) {
      return field;
    }
    keep(DEADLINE_OVERHEAD_BYTES, 0);
    return new ExpiringField(field, field.value(), deadlineMillis);
  }

  /** Adds a field whose name is new. */
  void add(byte[] name, byte[] value, long deadlineMillis) {
    keep(VALUE_OVERHEAD_BYTES, value.length);
    append(timed(new Field(name, value), deadlineMillis));
  }

  public boolean hasDeadlines() {
    return expiring != null;
  }

  /** The earliest deadline of any field. */
  public long firstDeadlineMillis() {
    return expiring == null ? FOREVER : expiring.first().deadlineMillis();
  }

  long lastDeadlineMillis() {
    return expiring == null || expiring.size() < size()
        ? FOREVER
        : expiring.last().deadlineMillis();
  }

  void removeFirstToExpire() {
    remove(requireNonNull(expiring).first());
  }

  @Override
  long placingCost(Field field) {
    if (expiring == null) {
      return 0;
    }
    int levels = Integer.SIZE - Integer.numberOfLeadingZeros(expiring.size());
    return levels * (Cost.COMPARISON + field.name().length / (16L * Cost.BYTES_PER_UNIT));
  }

  @Override
  void added(Field field) {
    count(1, VALUE_OVERHEAD_BYTES, field.value());
    if (field instanceof ExpiringField) {
      expiring = expiring == null ? new TreeSet<>(BY_DEADLINE) : expiring;
      expiring.add(field);
      bytes += DEADLINE_OVERHEAD_BYTES;
    }
  }

  @Override
  void removed(Field field) {
    count(-1, VALUE_OVERHEAD_BYTES, field.value());
    if (expiring != null && field instanceof ExpiringField) {
      expiring.remove(field);
      expiring = expiring.isEmpty() ? null : expiring;
      bytes -= DEADLINE_OVERHEAD_BYTES;
    }
  }

  @Override
  Runnable saved() {
    TreeSet<Field> old = expiring;
    return () -> expiring = old;
  }

  @Override
  void cleared() {
    expiring = null;
  }

  @Override
  public String type() {
    return "hash";
  }

  @Override
  Value copy(Changes into) {
    HashValue copy = new HashValue(into);
    for (int i = 0; i < size(); i++) {
      Field field = get(i);
      copy.add(field.name(), field.value(), field.deadlineMillis());
    }
    return copy;
  }
}
