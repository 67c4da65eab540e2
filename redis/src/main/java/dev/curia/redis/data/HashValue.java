package dev.curia.redis.data;

import dev.curia.replication.machine.Key;
import org.jspecify.annotations.Nullable;

/** A map from strings to strings. */
public final class HashValue extends MemberTable<HashValue.Field> {
  private static final int VALUE_OVERHEAD_BYTES = 24;

  /** A name and its value. */
  public static final class Field extends Member {
    private byte[] value;

    private Field(byte[] name, byte[] value) {
      super(name);
      this.value = value;
    }

    public byte[] value() {
      return value;
    }
  }

  public byte @Nullable [] value(Key name) {
    Field field = find(name);
    return field == null ? null : field.value;
  }

  /** Returns whether the field is new. */
  public boolean put(Key name, byte[] value) {
    Field field = find(name);
    if (field == null) {
      append(new Field(name.toBytes(), value));
      bytes += VALUE_OVERHEAD_BYTES + value.length;
    } else {
      bytes += value.length - field.value.length;
      field.value = value;
    }
    return field == null;
  }

  @Override
  void removed(Field field) {
    bytes -= VALUE_OVERHEAD_BYTES + field.value.length;
  }

  @Override
  public String type() {
    return "hash";
  }

  @Override
  public Value copy() {
    HashValue copy = new HashValue();
    for (int i = 0; i < size(); i++) {
      copy.put(get(i).key(), get(i).value);
    }
    return copy;
  }
}
