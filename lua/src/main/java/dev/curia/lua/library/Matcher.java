package dev.curia.lua.library;

import dev.curia.lua.vm.Arguments;
import dev.curia.lua.vm.ScriptBudget;
import dev.curia.lua.vm.Strings;
import java.util.Arrays;
import java.util.HexFormat;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** Lua's patterns, by backtracking that pays for every character it tries. */
final class Matcher {
  private static final int MAX_CAPTURES = 32;
  private static final int MAX_DEPTH = 200;
  private static final int NO_MATCH = -1;

  /** In place of a capture's length. */
  private static final int UNFINISHED = -1;

  private static final int POSITION = -2;

  private final Arguments in;
  private final ScriptBudget budget;
  private final byte[] text;
  private final byte[] pattern;
  private final boolean anchored;

  /** The start and the length of each capture. */
  private int[] bounds = {};

  private int captures;
  private int depth;
  private int start;
  private int end;

  Matcher(Arguments in, byte[] text, byte[] pattern, boolean mayAnchor) {
    this.in = in;
    this.budget = in.budget;
    this.text = text;
    this.pattern = pattern;
    anchored = mayAnchor && at(0) == '^';
  }

  static boolean isPlain(byte[] pattern, ScriptBudget budget) {
    budget.spend(pattern.length);
    for (byte character : pattern) {
      if ("^$*+?.([%-".indexOf(character) >= 0) {
        return false;
      }
    }
    return true;
  }

  boolean anchored() {
    return anchored;
  }

  int start() {
    return start;
  }

  int end() {
    return end;
  }

  boolean find(int from) {
    for (start = from; start <= text.length && (start == from || !anchored); start++) {
      captures = 0;
      end = match(start, anchored ? 1 : 0);
      if (end != NO_MATCH) {
        return true;
      }
    }
    return false;
  }

  /** The captures of the last match; with {@code orWhole}, the match itself if there are none. */
  Varargs captures(boolean orWhole) {
    LuaValue[] values = new LuaValue[captures == 0 && orWhole ? 1 : captures];
    Arrays.setAll(values, this::capture);
    return LuaValue.varargsOf(values);
  }

  LuaValue capture(int index) {
    if (index >= captures) {
      if (index > 0) {
        throw in.error("invalid capture index");
      }
      return budget.string(text, start, end);
    }
    int from = bounds[2 * index];
    int length = bounds[2 * index + 1];
    if (length == UNFINISHED) {
      throw in.error("unfinished capture");
    }
    return length == POSITION
        ? LuaValue.valueOf(from + 1)
        : budget.string(text, from, from + length);
  }

  /** Where a match of the rest of the pattern at this offset ends. */
  private int match(int offset, int item) {
    if (++depth > MAX_DEPTH) {
      throw in.error("pattern too complex");
    }
    budget.descend(2 * ScriptBudget.NESTING_DEPTH);
    int result = matchItems(offset, item);
    budget.ascend(2 * ScriptBudget.NESTING_DEPTH);
    depth--;
    return result;
  }

  private int matchItems(int firstOffset, int firstItem) {
    int offset = firstOffset;
    int item = firstItem;
    while (offset != NO_MATCH && item < pattern.length) {
      budget.spend(2);
      int escaped = at(item) == '%' ? at(item + 1) : -1;
      if (at(item) == '(') {
        return open(offset, item);
      } else if (at(item) == ')') {
        return close(offset, item);
      } else if (at(item) == '$' && item + 1 == pattern.length) {
        return offset == text.length ? offset : NO_MATCH;
      } else if (escaped == 'b') {
        offset = balanced(offset, item + 2);
        item += 4;
      } else if (escaped == 'f') {
        offset = frontier(offset, item + 2);
        item = classEnd(item + 2);
      } else if (Strings.isDigit(escaped)) {
        offset = repeated(offset, escaped - '1');
        item += 2;
      } else {
        int next = classEnd(item);
        if (at(next) == '*' || at(next) == '+' || at(next) == '?') {
          return greedy(offset, item, next);
        } else if (at(next) == '-') {
          return lazy(offset, item, next);
        }
        offset = accepts(offset, item, next) ? offset + 1 : NO_MATCH;
        item = next;
      }
    }
    return offset;
  }

  private int greedy(int offset, int item, int quantifier) {
    int most = at(quantifier) == '?' ? 1 : Integer.MAX_VALUE;
    int least = at(quantifier) == '+' ? 1 : 0;
    int count = 0;
    while (count < most && accepts(offset + count, item, quantifier)) {
      count++;
    }
    for (; count >= least; count--) {
      int result = match(offset + count, quantifier + 1);
      if (result != NO_MATCH) {
        return result;
      }
    }
    return NO_MATCH;
  }

  private int lazy(int offset, int item, int quantifier) {
    for (int i = offset; ; i++) {
      int result = match(i, quantifier + 1);
      if (result != NO_MATCH || !accepts(i, item, quantifier)) {
        return result;
      }
    }
  }

  private int open(int offset, int item) {
    if (captures == MAX_CAPTURES) {
      throw in.error("too many captures");
    }
    if (2 * captures == bounds.length) {
      bounds = Arrays.copyOf(bounds, bounds.length + 8);
    }
    boolean position = at(item + 1) == ')';
    bounds[2 * captures] = offset;
    bounds[2 * captures + 1] = position ? POSITION : UNFINISHED;
    captures++;
    int result = match(offset, item + (position ? 2 : 1));
    captures -= result == NO_MATCH ? 1 : 0;
    return result;
  }

  private int close(int offset, int item) {
    int index = captures - 1;
    while (index >= 0 && bounds[2 * index + 1] != UNFINISHED) {
      index--;
    }
    if (index < 0) {
      throw in.error("invalid pattern capture");
    }
    bounds[2 * index + 1] = offset - bounds[2 * index];
    int result = match(offset, item + 1);
    if (result == NO_MATCH) {
      bounds[2 * index + 1] = UNFINISHED;
    }
    return result;
  }

  private int repeated(int offset, int index) {
    if (index < 0 || index >= captures || bounds[2 * index + 1] == UNFINISHED) {
      throw in.error("invalid capture index");
    }
    int from = bounds[2 * index];
    int length = bounds[2 * index + 1];
    if (length == POSITION || length > text.length - offset) {
      return NO_MATCH;
    }
    budget.copy(length);
    return Arrays.equals(text, from, from + length, text, offset, offset + length)
        ? offset + length
        : NO_MATCH;
  }

  private int balanced(int offset, int pair) {
    if (pair + 1 >= pattern.length) {
      throw in.error("unbalanced pattern");
    }
    if (offset == text.length || text[offset] != pattern[pair]) {
      return NO_MATCH;
    }
    int open = 1;
    for (int i = offset + 1; i < text.length; i++) {
      budget.spend(1);
      open += text[i] == pattern[pair + 1] ? -1 : text[i] == pattern[pair] ? 1 : 0;
      if (open == 0) {
        return i + 1;
      }
    }
    return NO_MATCH;
  }

  private int frontier(int offset, int set) {
    if (at(set) != '[') {
      throw in.error("missing '[' after '%f' in pattern");
    }
    int next = classEnd(set);
    int before = offset == 0 ? 0 : text[offset - 1] & 0xff;
    int after = offset == text.length ? 0 : text[offset] & 0xff;
    return !inSet(before, set, next) && inSet(after, set, next) ? offset : NO_MATCH;
  }

  /** Where the single-character item that starts here ends. */
  private int classEnd(int item) {
    if (at(item) == '%') {
      if (item + 1 == pattern.length) {
        throw in.error("malformed pattern (ends with '%')");
      }
      return item + 2;
    } else if (at(item) != '[') {
      return item + 1;
    }
    int i = item + (at(item + 1) == '^' ? 2 : 1);
    do {
      if (i >= pattern.length) {
        budget.scan(i - item);
        throw in.error("malformed pattern (missing ']')");
      }
      i += at(i) == '%' ? 2 : 1;
    } while (at(i) != ']');
    budget.scan(i - item);
    return i + 1;
  }

  private boolean accepts(int offset, int item, int next) {
    budget.spend(1);
    if (offset >= text.length) {
      return false;
    }
    int character = text[offset] & 0xff;
    return switch (at(item)) {
      case '.' -> true;
      case '%' -> inClass(character, at(item + 1));
      case '[' -> inSet(character, item, next);
      default -> at(item) == character;
    };
  }

  private boolean inSet(int character, int item, int next) {
    budget.spend((next - item) / 2);
    boolean negated = at(item + 1) == '^';
    boolean found = false;
    for (int i = item + (negated ? 2 : 1); i < next - 1 && !found; i++) {
      if (at(i) == '%') {
        found = inClass(character, at(++i));
      } else if (at(i + 1) == '-' && i + 2 < next - 1) {
        found = at(i) <= character && character <= at(i + 2);
        i += 2;
      } else {
        found = at(i) == character;
      }
    }
    return found != negated;
  }

  private static boolean inClass(int character, int name) {
    boolean alphanumeric = Strings.isLetter(character) || Strings.isDigit(character);
    boolean wanted = name >= 'a';
    return switch (Strings.isLetter(name) ? name | 0x20 : 0) {
      case 'a' -> wanted == Strings.isLetter(character);
      case 'c' -> wanted == (character < ' ' || character == 0x7f);
      case 'd' -> wanted == Strings.isDigit(character);
      case 'l' -> wanted == (character >= 'a' && character <= 'z');
      case 'p' -> wanted == (character > ' ' && character < 0x7f && !alphanumeric);
      case 's' -> wanted == Strings.isSpace(character);
      case 'u' -> wanted == (character >= 'A' && character <= 'Z');
      case 'w' -> wanted == alphanumeric;
      case 'x' -> wanted == HexFormat.isHexDigit(character);
      case 'z' -> wanted == (character == 0);
      default -> character == name;
    };
  }

  private int at(int index) {
    return index < pattern.length ? pattern[index] & 0xff : -1;
  }
}
