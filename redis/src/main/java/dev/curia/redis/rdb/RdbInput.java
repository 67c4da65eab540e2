package dev.curia.redis.rdb;

import com.ning.compress.lzf.ChunkDecoder;
import com.ning.compress.lzf.LZFException;
import com.ning.compress.lzf.impl.VanillaChunkDecoder;
import dev.curia.redis.budget.Budget;
import dev.curia.redis.budget.Cost;
import dev.curia.redis.resp.Numbers;
import dev.curia.replication.machine.MalformedException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/**
 * Reads the numbers and strings of an RDB. Bytes that make no sense, or that end too early, give a
 * {@link MalformedException}. No length is believed before the budget has been charged for it.
 */
public final class RdbInput {
  private static final int SPECIAL = 0xC0;
  private static final int COMPRESSED = 3;

  /** LZF makes nothing shorter than this part of it. */
  private static final int MAX_EXPANSION = 100;

  /** Redis's own limit. */
  private static final int MAX_STRING_BYTES = 512 << 20;

  /**
   * A longer string is believed only if its bytes are at hand, as those of a payload or a file are.
   */
  private static final int MAX_BLIND_BYTES = 4096;

  private static final int ARRAY_BYTES = 24;

  /** The library's factory would touch Unsafe, of which Java warns. */
  private static final ChunkDecoder LZF = new VanillaChunkDecoder();

  private final InputStream in;
  final Budget budget;

  public RdbInput(InputStream in, Budget budget) {
    this.in = in;
    this.budget = budget;
  }

  static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new MalformedException(otherwise);
    }
  }

  public int int8() {
    budget.spend(Cost.ELEMENT);
    try {
      int next = in.read();
      require(next >= 0, "it is cut short");
      return next;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** An unsigned number of so many bytes, with the lowest first. */
  public long littleEndian(int bytes) {
    long value = 0;
    for (int i = 0; i < bytes; i++) {
      value |= (long) int8() << (8 * i);
    }
    return value;
  }

  public long length() {
    return length(int8());
  }

  private long length(int first) {
    if (first < 0x80) {
      return first < 0x40 ? first : (first & 0x3F) << 8 | int8();
    }
    require(first <= 0x81, "a length has an unknown form");
    return first == 0x80
        ? Long.reverseBytes(littleEndian(4)) >>> 32
        : Long.reverseBytes(littleEndian(8));
  }

  /** A number of things that follow. */
  public long count() {
    long count = length();
    require(count >= 0, "a count is too large");
    return count;
  }

  public byte[] raw(long length) {
    require(length >= 0 && length <= MAX_STRING_BYTES, "a string is too long");
    try {
      require(length <= MAX_BLIND_BYTES || length <= in.available(), "it is cut short");
      budget.borrow(ARRAY_BYTES + 2 * length);
      byte[] bytes = in.readNBytes((int) length);
      require(bytes.length == length, "it is cut short");
      return bytes;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public byte[] string() {
    int first = int8();
    if (first < SPECIAL) {
      return raw(length(first));
    }
    budget.borrow(2 * ARRAY_BYTES);
    return switch (first - SPECIAL) {
      case 0 -> Numbers.toBytes((byte) littleEndian(1));
      case 1 -> Numbers.toBytes((short) littleEndian(2));
      case 2 -> Numbers.toBytes(littleEndian(4) << 32 >> 32);
      case COMPRESSED -> decompressed();
      default -> throw new MalformedException("a string has an unknown form");
    };
  }

  private byte[] decompressed() {
    long packedLength = count();
    long length = count();
    byte[] packed = raw(packedLength);
    require(
        length > 0 && length <= Math.min(MAX_STRING_BYTES, MAX_EXPANSION * packedLength),
        "a compressed string is too long");
    budget.borrow(length);
    budget.spend(length);
    byte[] bytes = new byte[(int) length];
    try {
      LZF.decodeChunk(packed, 0, packed.length, bytes, 0, bytes.length);
    } catch (LZFException | IndexOutOfBoundsException damaged) {
      throw new MalformedException("a compressed string is damaged");
    }
    return bytes;
  }

  /** Passes over what a module has stored, up to its end mark. */
  public void skipModuleData() {
    for (long kind = length(); kind != 0; kind = length()) {
      switch ((int) kind) {
        case 1, 2 -> length();
        case 3 -> littleEndian(4);
        case 4 -> littleEndian(8);
        case 5 -> string();
        default -> throw new MalformedException("a module's data has an unknown form");
      }
    }
  }
}
