package dev.curia.redis.data;

import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Request;
import java.util.Arrays;

/** Bytes that can be overwritten in place, and appended to in amortized constant time. */
public final class StringValue extends Value {
  /** The most bytes in a string. */
  public static final int MAX_BYTES = Request.MAX_BYTES;

  /** All zero past the length. */
  private byte[] array;

  private int length;

  /** A string that takes over the array. */
  public StringValue(byte[] array) {
    this.array = array;
    this.length = array.length;
  }

  /** Refuses a string that would have more than this offset and length. */
  public static void checkLength(long offset, int length) {
    if (offset > MAX_BYTES - length) {
      throw new ErrorReply("ERR string exceeds maximum allowed size (proto-max-bulk-len)");
    }
  }

  /** The array whose first {@link #length} bytes are the string. */
  public byte[] array() {
    return array;
  }

  public int length() {
    return length;
  }

  public byte[] toBytes() {
    return Arrays.copyOf(array, length);
  }

  void assign(byte[] source, int offset, int newLength) {
    if (newLength != array.length) {
      array = new byte[newLength];
    }
    System.arraycopy(source, offset, array, 0, newLength);
    length = newLength;
  }

  void write(int position, byte[] source, int offset, int count) {
    length = Math.max(length, position + count);
    if (length > array.length) {
      array = Arrays.copyOf(array, Math.max(length, array.length + array.length / 4));
    }
    System.arraycopy(source, offset, array, position, count);
  }

  @Override
  public String type() {
    return "string";
  }

  @Override
  public long bytes() {
    return length;
  }

  @Override
  public Value copy() {
    return new StringValue(toBytes());
  }
}
