package dev.curia.redis.command.family;

import dev.curia.redis.budget.Cost;
import dev.curia.redis.command.Call;
import dev.curia.redis.data.StringValue;
import dev.curia.redis.data.Value;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Reply;
import java.util.List;

/** The LCS command: the longest common subsequence of two strings. */
final class CommonSubsequence {
  private static final int MAX_CELLS = 1 << 24;

  /** Bytes that follow each other in both strings. */
  private record Match(int firstStart, int secondStart, int length) {}

  private final byte[] first;
  private final byte[] second;

  /** For each pair of prefixes. None is above the square root of the number of cells. */
  private final short[] lengths;

  private final Call call;

  private CommonSubsequence(Call call, byte[] first, byte[] second) {
    this.call = call;
    long cells = (first.length + 1L) * (second.length + 1L);
    if (cells > MAX_CELLS) {
      throw new ErrorReply("ERR the product of the lengths is over LCS's limit of " + MAX_CELLS);
    }
    call.budget.borrow(Short.BYTES * cells);
    call.budget.spend(2 * Cost.BYTE * cells);
    this.first = first;
    this.second = second;
    lengths = new short[(int) cells];
    for (int i = 1; i <= first.length; i++) {
      for (int j = 1; j <= second.length; j++) {
        boolean equal = first[i - 1] == second[j - 1];
        int best = equal ? length(i - 1, j - 1) + 1 : Math.max(length(i - 1, j), length(i, j - 1));
        lengths[i * (second.length + 1) + j] = (short) best;
      }
    }
  }

  static void run(Call call) {
    byte[] first = operand(call, 1);
    byte[] second = operand(call, 2);
    boolean lengthOnly = false;
    boolean indexes = false;
    boolean withLengths = false;
    long minLength = 0;
    for (int i = 3; i < call.args.count(); i++) {
      switch (call.args.word(i)) {
        case "len" -> lengthOnly = true;
        case "idx" -> indexes = true;
        case "withmatchlen" -> withLengths = true;
        case "minmatchlen" -> minLength = call.args.integer(++i);
        default -> throw ErrorReply.syntax();
      }
    }
    if (lengthOnly && indexes) {
      throw new ErrorReply("ERR If you want both the length and indexes, please just use IDX.");
    }
    call.tally((first.length + 1L) * (second.length + 1L) / 16);
    CommonSubsequence table = new CommonSubsequence(call, first, second);
    if (indexes) {
      table.replyWithIndexes(call.reply, minLength, withLengths);
    } else if (lengthOnly) {
      call.reply.integer(table.length(first.length, second.length));
    } else {
      call.reply.bulk(table.subsequence());
    }
  }

  private static byte[] operand(Call call, int index) {
    Value value = call.db.find(call.key(index));
    if (value != null && !(value instanceof StringValue)) {
      throw new ErrorReply("ERR The specified keys must contain string values");
    }
    return value instanceof StringValue string ? string.toBytes(call.budget) : new byte[0];
  }

  private int length(int firstPrefix, int secondPrefix) {
    return lengths[firstPrefix * (second.length + 1) + secondPrefix];
  }

  /** From the last to the first. */
  private List<Match> matches() {
    List<Match> matches = call.list();
    int i = first.length;
    int j = second.length;
    while (i > 0 && j > 0) {
      int end = i;
      while (i > 0 && j > 0 && first[i - 1] == second[j - 1]) {
        i--;
        j--;
      }
      if (i < end) {
        matches.add(new Match(i, j, end - i));
      } else if (length(i - 1, j) > length(i, j - 1)) {
        i--;
      } else {
        j--;
      }
    }
    return matches;
  }

  private byte[] subsequence() {
    byte[] result = new byte[length(first.length, second.length)];
    int end = result.length;
    for (Match match : matches()) {
      end -= match.length;
      System.arraycopy(first, match.firstStart, result, end, match.length);
    }
    return result;
  }

  private void replyWithIndexes(Reply reply, long minLength, boolean withLengths) {
    List<Match> matches = call.list();
    matches().stream().filter(match -> match.length >= minLength).forEach(matches::add);
    reply.map(2);
    reply.bulk("matches");
    reply.array(matches.size());
    for (Match match : matches) {
      reply.array(withLengths ? 3 : 2);
      for (int start : new int[] {match.firstStart, match.secondStart}) {
        reply.array(2);
        reply.integer(start);
        reply.integer(start + match.length - 1L);
      }
      if (withLengths) {
        reply.integer(match.length);
      }
    }
    reply.bulk("len");
    reply.integer(length(first.length, second.length));
  }
}
