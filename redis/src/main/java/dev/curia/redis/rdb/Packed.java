package dev.curia.redis.rdb;

import static dev.curia.redis.rdb.RdbInput.require;

import dev.curia.redis.budget.Budget;
import dev.curia.redis.budget.Cost;
import dev.curia.redis.resp.Numbers;
import dev.curia.replication.machine.Decoder;
import java.util.function.Consumer;

/**
 * Reads the elements of a listpack, of the ziplist that came before it, or of a set of integers.
 * Numbers come as text.
 */
final class Packed {
  private static final int END = 0xFF;

  private final Decoder in;
  private final Budget budget;
  private final boolean isZiplist;

  private Packed(RdbInput input, boolean isZiplist) {
    byte[] bytes = input.string();
    in = new Decoder(bytes);
    budget = input.budget;
    this.isZiplist = isZiplist;
    require(signed(in, 4) == bytes.length, "a packed list has another length than it says");
    in.skip(isZiplist ? 6 : 2);
  }

  static Packed listpack(RdbInput input) {
    return new Packed(input, false);
  }

  static Packed ziplist(RdbInput input) {
    return new Packed(input, true);
  }

  static void integers(RdbInput input, Consumer<byte[]> each) {
    Decoder in = new Decoder(input.string());
    long width = signed(in, 4);
    require(
        (width == 2 || width == 4 || width == 8) && signed(in, 4) * width == in.remaining(),
        "a set of integers is damaged");
    while (in.remaining() > 0) {
      each.accept(Numbers.toBytes(signed(in, (int) width)));
    }
  }

  /** A number of so many bytes, with the lowest first. */
  private static long signed(Decoder in, int bytes) {
    long value = 0;
    for (int i = 0; i < bytes; i++) {
      value = value >>> 8 | (long) in.int8() << 56;
    }
    return value >> (Long.SIZE - 8 * bytes);
  }

  boolean hasNext() {
    require(in.remaining() > 0, "a packed list has no end");
    return in.remaining() > 1 || in.array()[in.skip(0)] != (byte) END;
  }

  byte[] next() {
    budget.spend(Cost.MEMBER);
    return isZiplist ? nextOfZiplist() : nextOfListpack();
  }

  long nextNumber() {
    byte[] text = next();
    return Numbers.parseLong(text, 0, text.length, ValueReader.BAD_FORMAT);
  }

  private byte[] bytes(long length) {
    require(length >= 0 && length <= in.remaining(), "an element is longer than its list");
    budget.borrow(length);
    return in.slice((int) length).rest();
  }

  private byte[] nextOfListpack() {
    int before = in.remaining();
    int first = in.int8();
    byte[] element;
    if (first < 0x80) {
      element = Numbers.toBytes(first);
    } else if (first < 0xC0) {
      element = bytes(first & 0x3F);
    } else if (first < 0xE0) {
      element = Numbers.toBytes((first << 8 | in.int8()) << 19 >> 19);
    } else if (first <= 0xF0) {
      element = bytes(first < 0xF0 ? (first & 0x0F) << 8 | in.int8() : signed(in, 4));
    } else {
      require(first <= 0xF4, "an element has an unknown form");
      element = Numbers.toBytes(signed(in, first == 0xF4 ? 8 : first - 0xEF));
    }
    in.skip(backLengthBytes(before - in.remaining()));
    return element;
  }

  /** How many bytes follow an element of a listpack, to tell its length from behind. */
  static int backLengthBytes(int length) {
    return length <= 127
        ? 1
        : length < 16383 ? 2 : length < 2097151 ? 3 : length < 268435455 ? 4 : 5;
  }

  private byte[] nextOfZiplist() {
    in.skip(in.int8() == 0xFE ? 4 : 0);
    int first = in.int8();
    if (first < 0xC0) {
      return bytes(
          first < 0x40 ? first : first < 0x80 ? (first & 0x3F) << 8 | in.int8() : in.int32());
    }
    return Numbers.toBytes(
        switch (first) {
          case 0xC0 -> signed(in, 2);
          case 0xD0 -> signed(in, 4);
          case 0xE0 -> signed(in, 8);
          case 0xF0 -> signed(in, 3);
          case 0xFE -> signed(in, 1);
          default -> {
            require(first > 0xF0 && first < 0xFE, "an element has an unknown form");
            yield first - 0xF1;
          }
        });
  }
}
