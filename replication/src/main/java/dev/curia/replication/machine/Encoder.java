package dev.curia.replication.machine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;

/** A growing array of bytes, which {@link Decoder} reads back. Numbers are big-endian. */
public final class Encoder {
  static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
  static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private static final int SPARE_BYTES = 4096;

  private byte[] array;
  private int size;

  /** An empty encoder. */
  public Encoder() {
    this(64);
  }

  /** An empty encoder with room for this many bytes before it has to grow. */
  public Encoder(int capacity) {
    array = new byte[capacity];
  }

  /** Writes one byte, 0 or 1. */
  public Encoder bool(boolean value) {
    return int8(value ? 1 : 0);
  }

  /** Writes the low eight bits. */
  public Encoder int8(int value) {
    reserve(1);
    array[size++] = (byte) value;
    return this;
  }

  /** Writes four bytes. */
  public Encoder int32(int value) {
    reserve(4);
    INTS.set(array, size, value);
    size += 4;
    return this;
  }

  /** Writes eight bytes. */
  public Encoder int64(long value) {
    reserve(8);
    LONGS.set(array, size, value);
    size += 8;
    return this;
  }

  /** Writes eight bytes. */
  public Encoder float64(double value) {
    return int64(Double.doubleToLongBits(value));
  }

  /** Writes seven bits a byte, low bits first: one byte below 128, ten for a negative number. */
  public Encoder varint(long value) {
    long rest = value;
    for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
      int8((int) rest | 0x80);
    }
    return int8((int) rest);
  }

  /** Writes a length and UTF-8. */
  public Encoder string(String value) {
    return bytes(value.getBytes(UTF_8));
  }

  /** Writes a length and the bytes. */
  public Encoder bytes(byte[] value) {
    return varint(value.length).raw(value, 0, value.length);
  }

  /** Writes the bytes alone. */
  public Encoder raw(byte[] source, int offset, int length) {
    reserve(length);
    System.arraycopy(source, offset, array, size, length);
    size += length;
    return this;
  }

  /** Overwrites four bytes written earlier, such as a length that was not yet known. */
  public void setInt32(int position, int value) {
    INTS.set(array, Objects.checkFromIndexSize(position, 4, size), value);
  }

  /** The number of bytes written. */
  public int size() {
    return size;
  }

  /** Drops all but the first bytes. */
  public void truncate(int newSize) {
    size = Objects.checkIndex(newSize, size + 1);
  }

  /** The array whose first {@link #size} bytes were written. A later write may replace it. */
  public byte[] array() {
    return array;
  }

  /** A copy of the bytes written. */
  public byte[] toBytes() {
    return Arrays.copyOf(array, size);
  }

  private void reserve(int length) {
    if (length > array.length - size) {
      // The few bytes that follow a large value must not double its array.
      int needed = Math.addExact(size, length + Math.min(length / 8, SPARE_BYTES));
      array = Arrays.copyOf(array, Math.max(needed, array.length * 2));
    }
  }
}
