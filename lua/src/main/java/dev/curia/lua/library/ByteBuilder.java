package dev.curia.lua.library;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.lua.vm.ScriptBudget;
import java.util.Arrays;
import org.luaj.vm2.LuaString;

/** Bytes that a library function is putting together, charged as they grow. */
final class ByteBuilder {
  private static final int INITIAL_BYTES = 32;

  private final ScriptBudget budget;
  private byte[] bytes = new byte[INITIAL_BYTES];
  private int size;

  ByteBuilder(ScriptBudget budget) {
    this.budget = budget;
  }

  int size() {
    return size;
  }

  ByteBuilder add(int character) {
    reserve(1);
    bytes[size++] = (byte) character;
    return this;
  }

  ByteBuilder add(byte[] source, int from, int to) {
    budget.spend(1);
    reserve(to - from);
    System.arraycopy(source, from, bytes, size, to - from);
    size += to - from;
    return this;
  }

  ByteBuilder add(LuaString string) {
    return add(string.m_bytes, string.m_offset, string.m_offset + string.m_length);
  }

  ByteBuilder add(String text) {
    return add(text.getBytes(ISO_8859_1), 0, text.length());
  }

  /** Adds the low bytes of a number, and zeros beyond eight. */
  ByteBuilder add(long value, int count, boolean bigEndian) {
    for (int i = 0; i < count; i++) {
      int place = bigEndian ? count - 1 - i : i;
      add(place < Long.BYTES ? (int) (value >> (8 * place)) : 0);
    }
    return this;
  }

  LuaString toLuaString() {
    return budget.string(bytes, 0, size);
  }

  byte[] toBytes() {
    return Arrays.copyOf(bytes, size);
  }

  private void reserve(int count) {
    if (count > bytes.length - size) {
      long capacity = Math.max((long) size + count + INITIAL_BYTES, bytes.length * 3L / 2);
      budget.allocate(capacity - bytes.length);
      budget.copy(size);
      bytes = Arrays.copyOf(bytes, (int) capacity);
    }
  }
}
