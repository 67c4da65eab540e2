package dev.curia.redis.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.replication.machine.Encoder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes replies in RESP2 or RESP3. Text has one character for each byte.
 *
 * <p>A muted writer stores nothing, but keeps the same {@link #weight} as one that does, so that
 * replicas with no client to answer still agree on when a reply is too long.
 */
public final class Reply {
  /** The greatest weight of one command's or transaction's reply. */
  public static final int MAX_WEIGHT = 128 << 20;

  /** What each element weighs besides its payload: at least its header, or any number. */
  private static final int ELEMENT_WEIGHT = 32;

  private static final byte[] OK = "+OK\r\n".getBytes(ISO_8859_1);

  private final Consumer<String> errors;
  private Encoder out = new Encoder();
  private final byte[] digits = new byte[24];
  private boolean resp3;
  private boolean muted;
  private long weight;
  private long limit = Long.MAX_VALUE;

  public Reply() {
    this(error -> {});
  }

  /** A writer that tells of each error that it writes. */
  public Reply(Consumer<String> errors) {
    this.errors = errors;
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
    out.truncate(0);
    weight = 0;
  }

  /** The bytes written. */
  public Encoder out() {
    return out;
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
      out.truncate(startSize);
      error("ERR the command ran, but its reply is over the limit of 128 MiB");
    }
  }

  public boolean overLimit() {
    return weight > limit;
  }

  private boolean writes(int payloadBytes) {
    weight += ELEMENT_WEIGHT + payloadBytes;
    return !muted && weight <= limit;
  }

  /** Writes replies that are already encoded. */
  public void encoded(byte[] array, int offset, int length) {
    if (writes(length)) {
      out.raw(array, offset, length);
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
    if (writes(0)) {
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
    if (!writes(0)) {
      return;
    }
    if (resp3) {
      writeLine(',', Numbers.format(value));
    } else {
      writeBulk('$', Numbers.format(value));
    }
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
    if (writes(0)) {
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
    out.int8(type).raw(bytes, 0, bytes.length).int8('\r').int8('\n');
  }

  private void writeBulk(char type, String text) {
    byte[] bytes = text.getBytes(ISO_8859_1);
    writeBulk(type, bytes, 0, bytes.length);
  }

  private void writeBulk(char type, byte[] array, int offset, int length) {
    writeHeader(type, length);
    out.raw(array, offset, length).int8('\r').int8('\n');
  }
}
