package dev.curia.redis.resp;

import dev.curia.replication.machine.Encoder;
import java.util.ArrayList;
import java.util.List;

/** Splits a request as typed into telnet: words, with quotes and escapes as in redis-cli. */
final class InlineRequest {
  private final byte[] line;
  private final int end;
  private int position;

  private InlineRequest(byte[] line, int from, int end) {
    this.line = line;
    this.position = from;
    this.end = end;
  }

  static List<byte[]> split(byte[] line, int from, int end) {
    return new InlineRequest(line, from, end).words();
  }

  private List<byte[]> words() {
    List<byte[]> words = new ArrayList<>();
    while (position < end) {
      if (atSpace()) {
        position++;
      } else {
        words.add(word());
      }
    }
    return words;
  }

  private byte[] word() {
    Encoder word = new Encoder(16);
    while (position < end && !atSpace()) {
      byte next = line[position++];
      if (next == '"' || next == '\'') {
        quoted(next, word);
      } else {
        word.int8(next);
      }
    }
    return word.toBytes();
  }

  private void quoted(byte quote, Encoder word) {
    while (position < end && line[position] != quote) {
      byte next = line[position++];
      boolean escape = next == '\\' && position < end && (quote == '"' || line[position] == quote);
      word.int8(escape ? escaped() : next);
    }
    position++;
    if (position > end || (position < end && !atSpace())) {
      throw new ProtocolException("unbalanced quotes in request");
    }
  }

  private int escaped() {
    byte next = line[position++];
    if (next == 'x' && position + 1 < end) {
      int high = Character.digit(line[position], 16);
      int low = Character.digit(line[position + 1], 16);
      if (high >= 0 && low >= 0) {
        position += 2;
        return high * 16 + low;
      }
    }
    return switch (next) {
      case 'n' -> '\n';
      case 'r' -> '\r';
      case 't' -> '\t';
      case 'b' -> '\b';
      case 'a' -> 7;
      default -> next;
    };
  }

  private boolean atSpace() {
    return line[position] == ' ' || (line[position] >= '\t' && line[position] <= '\r');
  }
}
