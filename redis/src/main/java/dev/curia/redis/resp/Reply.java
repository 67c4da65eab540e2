package dev.curia.redis.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.base.Decimals;
import dev.curia.redis.budget.Budget;
import dev.curia.redis.budget.Cost;
import dev.curia.replication.machine.Encoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes replies in RESP2 or RESP3. Text has one character for each byte.
 *
 * <p>A muted writer stores nothing, but keeps the same {@link #weight} as one that does, so that
 * replicas with no client to answer still agree on when a reply is too long. It makes the same
 * charges too. A long reply is kept in pieces, so that it is never copied to grow.
 */
public final class Reply {
  /** The greatest weight of one command's or transaction's reply. */
  public static final int MAX_WEIGHT = 128 << 20;

  /** What each element weighs besides its payload: at least its header, or any number. */
  private static final int ELEMENT_WEIGHT = 32;

  private static final int NUMBER_BYTES = 28;
  private static final byte[] OK = "+OK\r\n".getBytes(ISO_8859_1);

  private static final int PIECE_BYTES = 64 << 10;

  private final Consumer<String> errors;
  private final Budget budget;
  private final boolean isPassing;

  /** What was written before the bytes in the encoder. */
  private final List<byte[]> pieces = new ArrayList<>(0);

  private int piecesBytes;
  private Encoder out = new Encoder();
  private final byte[] digits = new byte[24];
  private boolean resp3;
  private boolean muted;
  private long weight;
  private long limit = Long.MAX_VALUE;

  /** A writer that charges nobody. */
  public Reply() {
    this(error -> {}, Budget.NONE, false);
  }

  /** A writer of replies for a client, which tells of each error that it writes. */
  public Reply(Consumer<String> errors, Budget budget) {
    this(errors, budget, false);
  }

  private Reply(Consumer<String> errors, Budget budget, boolean isPassing) {
    this.errors = errors;
    this.budget = budget;
    this.isPassing = isPassing;
  }

  /** A writer of replies for a script, each of which is let go when its command ends. */
  public static Reply passing(Budget budget) {
    return new Reply(error -> {}, budget, true);
  }

  public boolean resp3() {
    return resp3;
  }

  public void resp3(boolean enabled) {
    resp3 = enabled;
  }

  public void mute(boolean enabled) {
    muted = enabled;
  }

  /** Forgets all that was written, and gives back the buffer if it has outgrown this size. */
  public void reset(int keptBytes) {
    if (out.array().length > keptBytes) {
      out = new Encoder();
    }
    truncate(0);
    weight = 0;
  }

  /** The number of bytes written. */
  public int size() {
    return piecesBytes + out.size();
  }

  /** Drops all but the first bytes. */
  public void truncate(int size) {
    while (piecesBytes > size) {
      byte[] last = pieces.remove(pieces.size() - 1);
      piecesBytes -= last.length;
      out.truncate(0);
      out.raw(last, 0, Math.max(0, size - piecesBytes));
    }
    out.truncate(size - piecesBytes);
  }

  /** Takes bytes that it must copy if it wants to keep them. */
  public interface Sink {
    void write(byte[] array, int offset, int length);
  }

  /** Gives the sink what was written past this size. */
  public void copyTo(Sink sink, int fromSize) {
    int skipped = fromSize;
    for (byte[] piece : pieces) {
      if (skipped < piece.length) {
        sink.write(piece, skipped, piece.length - skipped);
      }
      skipped = Math.max(0, skipped - piece.length);
    }
    sink.write(out.array(), skipped, out.size() - skipped);
  }

  /** Hands over all that was written. */
  public List<byte[]> take() {
    byte[] last = out.toBytes();
    List<byte[]> all =
        pieces.isEmpty() ? List.of(last) : Stream.concat(pieces.stream(), Stream.of(last)).toList();
    truncate(0);
    return all;
  }

  /** A copy of all that was written. */
  public byte[] toBytes() {
    if (pieces.isEmpty()) {
      return out.toBytes();
    }
    Encoder whole = new Encoder(size());
    copyTo(whole::raw, 0);
    return whole.array();
  }

  /** A bound on the bytes written, which depends only on the calls that were made. */
  public long weight() {
    return weight;
  }

  /** Starts a reply. What passes {@link #MAX_WEIGHT} from here on is dropped. */
  public void startLimit() {
    limit = weight + MAX_WEIGHT;
  }

  /** Replaces a reply that passed the limit, and started at this size, with an error. */
  public void endLimit(int startSize) {
    boolean tooLong = overLimit();
    limit = Long.MAX_VALUE;
    if (tooLong) {
      truncate(startSize);
      error("ERR the command ran, but its reply is over the limit of 128 MiB");
    }
  }

  public boolean overLimit() {
    return weight > limit;
  }

  private boolean writes(int payloadBytes) {
    return writes(payloadBytes, payloadBytes + (payloadBytes < 1000 ? 8 : 16));
  }

  private boolean writes(int payloadBytes, int mostBytes) {
    weight += ELEMENT_WEIGHT + payloadBytes;
    budget.spend(Cost.REPLY);
    if (weight > limit) {
      return false;
    } else if (isPassing) {
      budget.borrow(mostBytes);
    } else {
      budget.keep(mostBytes);
    }
    if (out.size() >= PIECE_BYTES) {
      endPiece();
    }
    return !muted;
  }

  private void endPiece() {
    pieces.add(out.toBytes());
    piecesBytes += out.size();
    out.truncate(0);
  }

  private void write(byte[] array, int offset, int length) {
    int done = 0;
    if (length > PIECE_BYTES) {
      endPiece();
      for (; length - done > PIECE_BYTES; done += PIECE_BYTES) {
        pieces.add(Arrays.copyOfRange(array, offset + done, offset + done + PIECE_BYTES));
      }
      piecesBytes += done;
    }
    out.raw(array, offset + done, length - done);
  }

  /** Writes replies that are already encoded. */
  public void encoded(byte[] array, int offset, int length) {
    if (writes(length)) {
      write(array, offset, length);
    }
  }

  public void ok() {
    encoded(OK, 0, OK.length);
  }

  public void status(String text) {
    line('+', text);
  }

  /** Writes an error, whose text starts with its code. */
  public void error(String text) {
    if (!muted) {
      errors.accept(text);
    }
    line('-', text);
  }

  private void line(char type, String text) {
    if (writes(text.length())) {
      // A client's own words may be quoted, and must not end the line early.
      writeLine(type, text.replace('\r', ' ').replace('\n', ' '));
    }
  }

  public void integer(long value) {
    header(':', value);
  }

  /** Writes 1 or 0. */
  public void flag(boolean value) {
    integer(value ? 1 : 0);
  }

  /** Writes a string, or nil. */
  public void bulk(byte @Nullable [] bytes) {
    if (bytes == null) {
      nil();
    } else {
      bulk(bytes, 0, bytes.length);
    }
  }

  public void bulk(byte[] array, int offset, int length) {
    if (writes(length)) {
      writeBulk('$', array, offset, length);
    }
  }

  public void bulk(String text) {
    bulk(text.getBytes(ISO_8859_1));
  }

  /** Writes a number as a string. Its weight does not depend on its value. */
  public void bulk(long value) {
    if (writes(0, NUMBER_BYTES)) {
      writeBulk('$', Long.toString(value));
    }
  }

  /** Starts a string whose bytes and line end the caller sends. */
  public void bulkHeader(long length) {
    header('$', length);
  }

  /** Writes text that is meant for people. */
  public void verbatim(String text) {
    if (writes(text.length())) {
      writeBulk(resp3 ? '=' : '$', resp3 ? "txt:" + text : text);
    }
  }

  public void real(double value) {
    budget.spend(Decimals.formatCost(value));
    if (!writes(0, NUMBER_BYTES)) {
      return;
    }
    if (resp3) {
      writeLine(',', Decimals.format(value));
    } else {
      writeBulk('$', Decimals.format(value));
    }
  }

  /** Writes a float as a string, in either protocol. */
  public void realAsString(double value) {
    budget.spend(Decimals.formatCost(value));
    bulk(Decimals.format(value));
  }

  public void nil() {
    nil('$');
  }

  private void nil(char resp2Type) {
    if (resp3) {
      line('_', "");
    } else {
      header(resp2Type, -1);
    }
  }

  public void nilArray() {
    nil('*');
  }

  public void array(long count) {
    header('*', count);
  }

  public void set(long count) {
    header(resp3 ? '~' : '*', count);
  }

  public void push(long count) {
    header(resp3 ? '>' : '*', count);
  }

  public void map(long pairs) {
    header(resp3 ? '%' : '*', resp3 ? pairs : pairs * 2);
  }

  /** Starts an array of pairs, each begun by {@link #pair}, which RESP2 flattens. */
  public void pairs(long count) {
    array(resp3 ? count : count * 2);
  }

  public void pair() {
    if (resp3) {
      array(2);
    }
  }

  private void header(char type, long value) {
    if (writes(0, NUMBER_BYTES)) {
      writeHeader(type, value);
    }
  }

  private void writeHeader(char type, long value) {
    digits[digits.length - 2] = '\r';
    digits[digits.length - 1] = '\n';
    int start = Numbers.formatBackward(value, digits, digits.length - 2) - 1;
    digits[start] = (byte) type;
    out.raw(digits, start, digits.length - start);
  }

  private void writeLine(char type, String text) {
    byte[] bytes = text.getBytes(ISO_8859_1);
    out.int8(type);
    write(bytes, 0, bytes.length);
    out.int8('\r').int8('\n');
  }

  private void writeBulk(char type, String text) {
    byte[] bytes = text.getBytes(ISO_8859_1);
    writeBulk(type, bytes, 0, bytes.length);
  }

  private void writeBulk(char type, byte[] array, int offset, int length) {
    writeHeader(type, length);
    write(array, offset, length);
    out.int8('\r').int8('\n');
  }
}
