package dev.curia.redis.rdb;

import dev.curia.replication.machine.Encoder;

/** Builds a listpack. */
final class Listpack {
  private static final int HEADER_BYTES = 6;
  private static final int MAX_COUNT = 0xFFFF;

  private final Encoder out = new Encoder().raw(new byte[HEADER_BYTES], 0, HEADER_BYTES);
  private int count;

  Listpack add(long number) {
    int start = out.size();
    if (number >>> 7 == 0) {
      out.int8((int) number);
    } else {
      out.int8(0xF4).int64(Long.reverseBytes(number));
    }
    return ended(start);
  }

  Listpack add(byte[] array, int offset, int length) {
    int start = out.size();
    if (length < 0x40) {
      out.int8(0x80 | length);
    } else if (length < 0x1000) {
      out.int8(0xE0 | length >> 8).int8(length);
    } else {
      out.int8(0xF0).int32(Integer.reverseBytes(length));
    }
    out.raw(array, offset, length);
    return ended(start);
  }

  private Listpack ended(int start) {
    int length = out.size() - start;
    int bytes = Packed.backLengthBytes(length);
    for (int i = bytes - 1; i >= 0; i--) {
      out.int8((length >> (7 * i) & 0x7F) | (i == bytes - 1 ? 0 : 0x80));
    }
    count = Math.min(MAX_COUNT, count + 1);
    return this;
  }

  void writeTo(RdbOutput output) {
    out.int8(0xFF).setInt32(0, Integer.reverseBytes(out.size()));
    out.array()[4] = (byte) count;
    out.array()[5] = (byte) (count >> 8);
    output.length(out.size()).raw(out.array(), out.size());
  }
}
