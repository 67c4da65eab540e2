package dev.curia.lua.compiler;

import dev.curia.lua.vm.Strings;
import java.util.HexFormat;
import java.util.List;

/** Finds the bounds of a text's tokens, skipping comments. It leaves all errors to the compiler. */
final class Tokens {
  private static final List<String> OPERATORS = List.of("...", "..", "==", "~=", "<=", ">=", "::");

  private final String text;
  private int start;
  private int end;

  Tokens(String text) {
    this.text = text;
    end = text.startsWith("#") ? lineEnd(0) : 0;
  }

  /** In Lua 5.1 a backslash before "x" or "z" means nothing. */
  static String withoutNewEscapes(String text) {
    StringBuilder result = new StringBuilder();
    int copied = 0;
    for (Tokens tokens = new Tokens(text); tokens.next(); ) {
      boolean quoted = isQuote(text.charAt(tokens.start));
      for (int i = tokens.start; quoted && i < tokens.end - 1; i++) {
        if (text.charAt(i) == '\\' && "xz".indexOf(text.charAt(++i)) >= 0) {
          result.append(text, copied, i - 1);
          copied = i;
        }
      }
    }
    return result.append(text, copied, text.length()).toString();
  }

  boolean next() {
    start = end;
    while (start < text.length() && (at(start) <= ' ' || text.startsWith("--", start))) {
      if (at(start) <= ' ') {
        start++;
      } else {
        int bracketEnd = longBracketEnd(start + 2);
        start = bracketEnd < 0 ? lineEnd(start) : bracketEnd;
      }
    }
    if (start >= text.length()) {
      return false;
    }
    end = Math.min(tokenEnd(), text.length());
    return true;
  }

  int start() {
    return start;
  }

  int end() {
    return end;
  }

  String token() {
    return text.substring(start, end);
  }

  private int tokenEnd() {
    char first = at(start);
    int i = start + 1;
    if (isQuote(first)) {
      while (i < text.length() && at(i) != first) {
        i += at(i) == '\\' ? 2 : 1;
      }
      return i + 1;
    }
    if (Strings.isDigit(first) || (first == '.' && Strings.isDigit(at(i)))) {
      return numberEnd();
    }
    if (isWord(first)) {
      while (isWord(at(i))) {
        i++;
      }
      return i;
    }
    for (String operator : OPERATORS) {
      if (text.startsWith(operator, start)) {
        return start + operator.length();
      }
    }
    return Math.max(i, longBracketEnd(start));
  }

  /** Ends where LuaJ's numbers end, even before a letter. */
  private int numberEnd() {
    boolean hex = text.regionMatches(true, start, "0x", 0, 2);
    int i = start + (hex ? 2 : 1);
    while (true) {
      if ((at(i) | 0x20) == (hex ? 'p' : 'e')) {
        i += at(i + 1) == '+' || at(i + 1) == '-' ? 2 : 1;
      }
      if (at(i) != '.' && !HexFormat.isHexDigit(at(i))) {
        return i;
      }
      i++;
    }
  }

  /** Where the long string that opens here ends, or -1 if none opens. */
  private int longBracketEnd(int open) {
    if (at(open) != '[') {
      return -1;
    }
    int level = equalSigns(open + 1);
    if (at(open + 1 + level) != '[') {
      return -1;
    }
    for (int i = text.indexOf(']', open); i >= 0; i = text.indexOf(']', i + 1)) {
      if (equalSigns(i + 1) == level && at(i + 1 + level) == ']') {
        return i + level + 2;
      }
    }
    return text.length();
  }

  private int equalSigns(int from) {
    int count = 0;
    while (at(from + count) == '=') {
      count++;
    }
    return count;
  }

  private int lineEnd(int from) {
    int i = from;
    while (i < text.length() && at(i) != '\n' && at(i) != '\r') {
      i++;
    }
    return i;
  }

  private char at(int index) {
    return index < text.length() ? text.charAt(index) : 0;
  }

  private static boolean isQuote(char character) {
    return character == '"' || character == '\'';
  }

  private static boolean isWord(char character) {
    return character == '_' || Strings.isLetter(character) || Strings.isDigit(character);
  }
}
