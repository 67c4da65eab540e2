package dev.curia.lua.compiler;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Gives functions with {@code ...} the local {@code arg} of Lua 5.1, which the compiler does not
 * know: a table of the extra arguments, or nil if the function uses {@code ...} itself.
 */
final class ArgTables {
  private static final String TABLE = " local arg = {n = _ENV.select('#', ...), ...};";
  private static final String NIL = " local arg;";

  /** A block that is open. Only a function with {@code ...} has a place for the local. */
  private static final class Block {
    final boolean isFunction;
    boolean isInParameters;
    int place = -1;
    boolean usesDots;
    boolean namesArg;

    Block(boolean isFunction) {
      this.isFunction = isFunction;
      isInParameters = isFunction;
    }
  }

  private ArgTables() {}

  /** The text with the locals declared, on the same lines. It must have compiled. */
  static String declaredIn(String text) {
    NavigableMap<Integer, String> insertions = new TreeMap<>();
    Deque<Block> open = new ArrayDeque<>(List.of(new Block(true)));
    open.element().isInParameters = false;
    String previous = "";
    for (Tokens tokens = new Tokens(text); tokens.next(); previous = tokens.token()) {
      Block innermost = open.element();
      switch (tokens.token()) {
        case "function", "do", "if", "repeat" ->
            open.push(new Block(tokens.token().equals("function")));
        case ")" -> {
          innermost.place =
              innermost.isInParameters && previous.equals("...") ? tokens.end() : innermost.place;
          innermost.isInParameters = false;
        }
        case "..." -> innermost.usesDots |= !innermost.isInParameters;
        case "arg" -> innermost.namesArg |= !previous.equals(".") && !previous.equals(":");
        case "end", "until" -> {
          open.pop();
          open.element().namesArg |= innermost.namesArg && innermost.place < 0;
          open.element().usesDots |= innermost.usesDots && !innermost.isFunction;
          if (innermost.place >= 0 && innermost.namesArg) {
            insertions.put(innermost.place, innermost.usesDots ? NIL : TABLE);
          }
        }
        default -> {}
      }
    }
    StringBuilder result = new StringBuilder();
    int copied = 0;
    for (Map.Entry<Integer, String> insertion : insertions.entrySet()) {
      result.append(text, copied, insertion.getKey()).append(insertion.getValue());
      copied = insertion.getKey();
    }
    return result.append(text, copied, text.length()).toString();
  }
}
