package dev.curia.diskpaxos.layout;

import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The envelope of every stored block: a tag, a CRC32C, a length and the content. The checksum also
 * covers the disk's id and the block's position, so zeros and stray writes are both invalid.
 */
public record Frames(long disk) {
  public static final int BLOCK_BYTES = 4096;

  private static final int TAG = 0x43755261; // "CuRa"
  private static final int CHECKSUM_AT = 4;
  private static final int LENGTH_AT = 8;
  private static final int CONTENT_AT = 10;

  /** Whether the block at {@code offset} was once a frame, of any disk. */
  public static boolean isTagged(ByteBuffer blocks, int offset) {
    return blocks.limit() - offset >= CONTENT_AT && blocks.getInt(offset) == TAG;
  }

  /** Returns the frame without padding. */
  ByteBuffer seal(int position, Consumer<ByteBuffer> encoder) {
    ByteBuffer frame = ByteBuffer.allocate(BLOCK_BYTES).position(CONTENT_AT);
    encoder.accept(frame);
    int length = frame.position() - CONTENT_AT;
    return frame
        .putInt(0, TAG)
        .putInt(CHECKSUM_AT, checksum(position, frame.slice(CONTENT_AT, length)))
        .putChar(LENGTH_AT, (char) length)
        .flip();
  }

  /** Returns the content of the frame at {@code offset}, or null if it is damaged. */
  @Nullable ByteBuffer open(int position, ByteBuffer blocks, int offset) {
    if (!isTagged(blocks, offset)) {
      return null;
    }
    int length = blocks.getChar(offset + LENGTH_AT);
    if (CONTENT_AT + length > Math.min(BLOCK_BYTES, blocks.limit() - offset)) {
      return null;
    }
    ByteBuffer content = blocks.slice(offset + CONTENT_AT, length);
    boolean intact = checksum(position, content) == blocks.getInt(offset + CHECKSUM_AT);
    return intact ? content.rewind() : null;
  }

  private int checksum(int position, ByteBuffer content) {
    CRC32C crc = new CRC32C();
    crc.update(ByteBuffer.allocate(12).putLong(disk).putInt(position).array());
    crc.update(content);
    return (int) crc.getValue();
  }
}
