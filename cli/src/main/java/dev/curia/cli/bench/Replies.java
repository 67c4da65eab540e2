package dev.curia.cli.bench;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Finds where RESP2 replies end, and keeps nothing of them but the text of an error. */
final class Replies {
  private static final int MAX_ERROR_CHARS = 200;

  private final StringBuilder error = new StringBuilder();
  private byte type;
  private long number;
  private boolean negative;
  private long bytesToSkip;
  private long valuesLeft = 1;

  /** Reads to the end of the next reply, and gives false if the bytes run out first. */
  boolean next(ByteBuffer in) {
    while (in.hasRemaining()) {
      boolean valueEnded = bytesToSkip > 0 ? skip(in) : readLine(in) && takeLine();
      if (valueEnded && --valuesLeft == 0) {
        valuesLeft = 1;
        return true;
      }
    }
    return false;
  }

  /** The errors in the replies since the last call, if there were any. */
  @Nullable String takeError() {
    if (error.isEmpty()) {
      return null;
    }
    String text = error.toString().strip();
    error.setLength(0);
    return text;
  }

  private boolean skip(ByteBuffer in) {
    int count = (int) Math.min(bytesToSkip, in.remaining());
    in.position(in.position() + count);
    bytesToSkip -= count;
    return bytesToSkip == 0;
  }

  private boolean readLine(ByteBuffer in) {
    if (type == 0) {
      type = in.get();
      number = 0;
      negative = false;
    }
    while (in.hasRemaining()) {
      byte next = in.get();
      if (next == '\n') {
        return true;
      } else if (type == '-') {
        if (error.length() < MAX_ERROR_CHARS) {
          error.append(next < ' ' ? ' ' : (char) next);
        }
      } else if (next >= '0' && next <= '9') {
        number = number * 10 + (next - '0');
      } else if (next == '-') {
        negative = true;
      }
    }
    return false;
  }

  /** Acts on a whole line, and gives whether it ends a value. */
  private boolean takeLine() {
    if (type == '$' && !negative) {
      bytesToSkip = number + 2;
    } else if (type == '*' && !negative) {
      valuesLeft += number;
    }
    type = 0;
    return bytesToSkip == 0;
  }
}
