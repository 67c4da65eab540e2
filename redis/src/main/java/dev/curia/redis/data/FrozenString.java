package dev.curia.redis.data;

import dev.curia.replication.server.LiveCodec;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A string as it was, read in pieces. A write saves only the few bytes that it would spoil. */
final class FrozenString implements LiveCodec.Pieces {
  private static final int PIECE_BYTES = 32 << 10;
  private static final int BLOCK_BYTES = 256;

  /** Another reader of the same array. */
  @Nullable FrozenString next;

  private final StringValue string;
  private final byte[] array;
  private final int length;
  private final NavigableMap<Integer, byte[]> savedByPosition = new TreeMap<>();
  private int position;

  FrozenString(StringValue string) {
    this.string = string;
    array = string.array;
    length = string.length();
    next = string.frozen;
    string.frozen = this;
  }

  /** These bytes of the array are about to change. */
  void save(int from, int count) {
    int end = Math.min(length, from + count);
    for (int start = Math.max(position, from - from % BLOCK_BYTES);
        start < end;
        start += BLOCK_BYTES) {
      savedByPosition.computeIfAbsent(
          start, at -> Arrays.copyOfRange(array, at, Math.min(length, at + BLOCK_BYTES)));
    }
  }

  @Override
  public byte @Nullable [] next() {
    if (position == length) {
      return null;
    }
    int start = position;
    position = Math.min(length, start + PIECE_BYTES);
    byte[] piece = Arrays.copyOfRange(array, start, position);
    Map<Integer, byte[]> saved = savedByPosition.headMap(position);
    saved.forEach((at, old) -> System.arraycopy(old, 0, piece, at - start, old.length));
    saved.clear();
    return piece;
  }

  @Override
  public void close() {
    if (equals(string.frozen)) {
      string.frozen = next;
    }
    for (FrozenString other = string.frozen; other != null; other = other.next) {
      if (equals(other.next)) {
        other.next = next;
      }
    }
  }
}
