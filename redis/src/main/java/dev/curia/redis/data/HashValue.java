package dev.curia.redis.data;

import dev.curia.replication.machine.Key;
import org.jspecify.annotations.Nullable;

/** A map from strings to strings. */
public final class HashValue extends MemberTable<HashValue.Field> {
  private static final int VALUE_OVERHEAD_BYTES = 24;

  /** A name and its value. */
  public static final class Field extends Member {
    private final byte[] value;

    private Field(byte[] name, byte[] value) {
      super(name);
      this.value = value;
    }

    private Field(Field other, byte[] value) {
      super(other);
      this.value = value;
    }

    public byte[] value() {
      return value;
    }
  }

  HashValue(Changes changes) {
    super(changes);
  }

  public byte @Nullable [] value(Key name) {
    Field field = find(name);
    return field == null ? null : field.value;
  }

  /** Returns whether the field is new. */
  public boolean put(Key name, byte[] value) {
    Field field = find(name);
    keep(2 * VALUE_OVERHEAD_BYTES, value.length);
    if (field == null) {
      append(new Field(name.toBytes(), value));
    } else {
      replace(field, new Field(field, value));
    }
    return field == null;
  }

  /** Adds a field whose name is new. */
  void add(byte[] name, byte[] value) {
    keep(VALUE_OVERHEAD_BYTES, value.length);
    append(new Field(name, value));
  }

  @Override
  void added(Field field) {
    count(1, VALUE_OVERHEAD_BYTES, field.value);
  }

  @Override
  void removed(Field field) {
    count(-1, VALUE_OVERHEAD_BYTES, field.value);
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
      copy.add(field.name(), field.value);
    }
    return copy;
  }
}
