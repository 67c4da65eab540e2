package dev.curia.redis.resp;

import dev.curia.redis.budget.Budget;
import dev.curia.redis.budget.Cost;

/** Redis's patterns: {@code *}, {@code ?}, {@code [a-z]}, {@code [^a]} and backslash escapes. */
public final class Glob {
  private static final int MISMATCH = -1;

  public static final int MAX_PATTERN_BYTES = 4096;

  private final byte[] pattern;
  private final Budget budget;

  /** A pattern whose matching is charged to the budget. */
  public Glob(byte[] pattern, Budget budget) {
    this.budget = budget;
    if (pattern.length > MAX_PATTERN_BYTES) {
      throw new ErrorReply("ERR a pattern may have " + MAX_PATTERN_BYTES + " bytes at most");
    }
    this.pattern = pattern;
  }

  /** The pattern that matches anything. */
  public static Glob any() {
    return new Glob(new byte[] {'*'}, Budget.NONE);
  }

  /** Only the latest star is ever retried, so no pattern takes exponential time. */
  public boolean matches(byte[] text) {
    int at = 0;
    int afterStar = MISMATCH;
    int starMatchedTo = 0;
    int index = 0;
    budget.spend(Cost.ELEMENT);
    while (index < text.length) {
      budget.spend(Cost.BYTE);
      if (at < pattern.length && pattern[at] == '*') {
        afterStar = ++at;
        starMatchedTo = index;
        if (at == pattern.length) {
          return true;
        }
        continue;
      }
      at = at < pattern.length ? matchOne(at, text[index++]) : MISMATCH;
      if (at == MISMATCH) {
        if (afterStar == MISMATCH) {
          return false;
        }
        at = afterStar;
        index = ++starMatchedTo;
      }
    }
    while (at < pattern.length && pattern[at] == '*') {
      budget.spend(1);
      at++;
    }
    return at == pattern.length;
  }

  /** Returns where the pattern goes on, if its element at this place matches the byte. */
  private int matchOne(int at, byte wanted) {
    if (pattern[at] == '[') {
      return matchClass(at + 1, wanted);
    }
    if (pattern[at] == '\\' && at + 1 < pattern.length) {
      return pattern[at + 1] == wanted ? at + 2 : MISMATCH;
    }
    return pattern[at] == '?' || pattern[at] == wanted ? at + 1 : MISMATCH;
  }

  private int matchClass(int from, byte wanted) {
    boolean negated = from < pattern.length && pattern[from] == '^';
    boolean found = false;
    int at = negated ? from + 1 : from;
    for (; at < pattern.length && pattern[at] != ']'; at++) {
      budget.spend(Cost.BYTE);
      if (pattern[at] == '\\' && at + 1 < pattern.length) {
        found |= pattern[++at] == wanted;
      } else if (at + 2 < pattern.length && pattern[at + 1] == '-') {
        int low = Math.min(pattern[at], pattern[at + 2]);
        found |= wanted >= low && wanted <= Math.max(pattern[at], pattern[at + 2]);
        at += 2;
      } else {
        found |= pattern[at] == wanted;
      }
    }
    return found == negated ? MISMATCH : Math.min(at + 1, pattern.length);
  }
}
