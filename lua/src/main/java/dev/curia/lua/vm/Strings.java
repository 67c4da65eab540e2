package dev.curia.lua.vm;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Arrays;
import org.luaj.vm2.LuaString;

/** Lua's strings are bytes. Here they become Java text one character a byte, and back. */
public final class Strings {
  private Strings() {}

  public static LuaString of(String text) {
    return LuaString.valueUsing(text.getBytes(ISO_8859_1));
  }

  public static String text(LuaString string) {
    return new String(string.m_bytes, string.m_offset, string.m_length, ISO_8859_1);
  }

  /** The string's own array where that holds nothing else. It must not be changed. */
  public static byte[] bytes(LuaString string) {
    return string.m_length == string.m_bytes.length
        ? string.m_bytes
        : Arrays.copyOfRange(string.m_bytes, string.m_offset, string.m_offset + string.m_length);
  }

  static int compare(LuaString left, LuaString right) {
    return Arrays.compareUnsigned(bytes(left), bytes(right));
  }

  public static boolean isDigit(int character) {
    return character >= '0' && character <= '9';
  }

  public static boolean isLetter(int character) {
    return (character | 0x20) >= 'a' && (character | 0x20) <= 'z';
  }

  public static boolean isSpace(int character) {
    return character == ' ' || (character >= '\t' && character <= '\r');
  }
}
