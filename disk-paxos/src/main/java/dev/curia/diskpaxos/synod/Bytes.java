package dev.curia.diskpaxos.synod;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** An immutable byte string, stored behind a 16-bit length. */
public final class Bytes {
  public static final Bytes EMPTY = new Bytes(new byte[0]);

  private final byte[] content;

  private Bytes(byte[] content) {
    this.content = content;
  }

  public static Bytes copyOf(byte[] content) {
    return new Bytes(content.clone());
  }

  public static Bytes utf8(String text) {
    return new Bytes(text.getBytes(UTF_8));
  }

  /** Returns what has been put into a buffer so far. */
  public static Bytes writtenTo(ByteBuffer buffer) {
    byte[] content = new byte[buffer.position()];
    buffer.get(0, content);
    return new Bytes(content);
  }

  public static Bytes decode(ByteBuffer in) {
    byte[] content = new byte[in.getChar()];
    in.get(content);
    return new Bytes(content);
  }

  public void encode(ByteBuffer out) {
    out.putChar((char) content.length).put(content);
  }

  public int encodedSize() {
    return Character.BYTES + content.length;
  }

  public int size() {
    return content.length;
  }

  public ByteBuffer buffer() {
    return ByteBuffer.wrap(content).asReadOnlyBuffer();
  }

  public byte[] toArray() {
    return content.clone();
  }

  public String text() {
    return new String(content, UTF_8);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Bytes that && Arrays.equals(content, that.content);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(content);
  }

  @Override
  public String toString() {
    return HexFormat.of().formatHex(content);
  }
}
