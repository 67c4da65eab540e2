package dev.curia.replication.machine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Objects;

/**
 * Reads what an {@link Encoder} wrote. Every method throws {@link MalformedException} rather than
 * read past the end, and none allocates more than the bytes that remain.
 */
public final class Decoder {
  private final byte[] array;
  private final int end;
  private int position;

  /** Reads the whole array. */
  public Decoder(byte[] array) {
    this(array, 0, array.length);
  }

  /** Reads a part of the array. */
  public Decoder(byte[] array, int offset, int length) {
    this.array = array;
    this.position = Objects.checkFromIndexSize(offset, length, array.length);
    this.end = offset + length;
  }

  /** Reads one byte. */
  public boolean bool() {
    return int8() != 0;
  }

  /** Reads one byte, as 0 to 255. */
  public int int8() {
    return array[skip(1)] & 0xFF;
  }

  /** Reads four bytes. */
  public int int32() {
    return (int) Encoder.INTS.get(array, skip(4));
  }

  /** Reads eight bytes. */
  public long int64() {
    return (long) Encoder.LONGS.get(array, skip(8));
  }

  /** Reads eight bytes. */
  public double float64() {
    return Double.longBitsToDouble(int64());
  }

  /** Reads what {@link Encoder#varint} wrote. */
  public long varint() {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      int next = int8();
      value |= (next & 0x7FL) << shift;
      if (next < 0x80) {
        return value;
      }
    }
    throw new MalformedException("a number is longer than ten bytes");
  }

  /** Reads a varint that counts things still to come, each of which takes at least a byte. */
  public int count() {
    long count = varint();
    if (count < 0 || count > remaining()) {
      throw new MalformedException("a count of " + count + " with " + remaining() + " bytes left");
    }
    return (int) count;
  }

  /** Reads a length and UTF-8. */
  public String string() {
    int length = count();
    return new String(array, skip(length), length, UTF_8);
  }

  /** Reads a length and that many bytes. */
  public byte[] bytes() {
    int start = skip(count());
    return Arrays.copyOfRange(array, start, position);
  }

  /** Reads all the bytes that remain. */
  public byte[] rest() {
    return Arrays.copyOfRange(array, skip(remaining()), end);
  }

  /** Passes over some bytes, and returns a decoder of just those. */
  public Decoder slice(int length) {
    return new Decoder(array, skip(length), length);
  }

  /** Passes over some bytes, and returns where they start in {@link #array}. */
  public int skip(int length) {
    if (length < 0 || length > remaining()) {
      throw new MalformedException("wanted " + length + " bytes with " + remaining() + " left");
    }
    position += length;
    return position - length;
  }

  /** The number of bytes not yet read. */
  public int remaining() {
    return end - position;
  }

  /** The array being read, to use bytes without copying them. It must not be changed or stored. */
  public byte[] array() {
    return array;
  }
}
