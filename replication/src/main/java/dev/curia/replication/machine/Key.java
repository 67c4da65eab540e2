package dev.curia.replication.machine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Objects;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The name of a stored value: any bytes.
 *
 * <p>Commands conflict when their keys share a <em>slot</em>. As in Redis Cluster, keys that hold
 * the same <code>
 * {tag}</code> share a slot, and so count as one key: declaring one declares them all.
 */
public final class Key implements Comparable<Key> {
  private final byte[] array;
  private final int offset;
  private final int length;
  private final int hash;

  private Key(byte[] array, int offset, int length, int hash) {
    this.array = array;
    this.offset = offset;
    this.length = length;
    this.hash = hash;
  }

  /** The key with these characters in UTF-8. */
  public static Key of(String name) {
    return wrap(name.getBytes(UTF_8));
  }

  /** The key with these bytes, which must not change while the key is in use. */
  public static Key wrap(byte[] bytes) {
    return wrap(bytes, 0, bytes.length);
  }

  /** The key with these bytes, which must not change while the key is in use. */
  public static Key wrap(byte[] array, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, array.length);
    return new Key(array, offset, length, hash(array, offset, length));
  }

  /** An equal key with bytes of its own, to keep without keeping the array that was wrapped. */
  public Key copy() {
    return new Key(toBytes(), 0, length, hash);
  }

  /** A copy of the bytes. */
  public byte[] toBytes() {
    return Arrays.copyOfRange(array, offset, offset + length);
  }

  /** The number of bytes. */
  public int length() {
    return length;
  }

  /** Compares this key's bytes with others, unsigned and from the left. */
  public int compareBytes(byte[] other) {
    return Arrays.compareUnsigned(array, offset, offset + length, other, 0, other.length);
  }

  /** The hash of the first tag that is not empty, or else of the whole key. */
  public int slot() {
    int open = indexOf('{', offset, offset + length);
    int tagLength = tagLength(open);
    return tagLength > 0 ? hash(array, open + 1, tagLength) : hash;
  }

  boolean hasTag() {
    return tagLength(indexOf('{', offset, offset + length)) > 0;
  }

  private int tagLength(int open) {
    int close = indexOf('}', open + 1, offset + length);
    return close < offset + length ? close - open - 1 : 0;
  }

  private int indexOf(char wanted, int from, int end) {
    int index = from;
    while (index < end && array[index] != wanted) {
      index++;
    }
    return index;
  }

  /** Slots are stored and sent, so this is part of every format. */
  private static int hash(byte[] array, int offset, int length) {
    CRC32C crc = new CRC32C();
    crc.update(array, offset, length);
    // A CRC is linear; the odd factor spreads similar keys over the high bits.
    return (int) crc.getValue() * 0x9E3779B1;
  }

  /** The same in every process and every release. */
  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Key key && hash == key.hash && compareTo(key) == 0;
  }

  @Override
  public int compareTo(Key other) {
    return Arrays.compareUnsigned(
        array, offset, offset + length, other.array, other.offset, other.offset + other.length);
  }

  /** The bytes read as UTF-8. */
  @Override
  public String toString() {
    return new String(array, offset, length, UTF_8);
  }
}
