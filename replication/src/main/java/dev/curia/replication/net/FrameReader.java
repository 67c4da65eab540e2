package dev.curia.replication.net;

import dev.curia.replication.machine.MalformedException;
import dev.curia.replication.model.Limits;
import io.netty.buffer.ByteBuf;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Puts frames together from the parts of {@link Wire}, copying each byte once. */
final class FrameReader {
  private static final class Partial {
    private final byte[] bytes;
    private int filled;

    Partial(int length) {
      bytes = new byte[length];
    }

    int lacking() {
      return bytes.length - filled;
    }
  }

  private final Consumer<byte[]> onFrame;
  private final IntConsumer onReceipt;
  private int header;
  private int headerBytes;
  private int partLeft;
  private int pieces;

  /** The frame that the present part belongs to, or null between parts. */
  private @Nullable Partial current;

  /** The frame that is coming in pieces. */
  private @Nullable Partial pieced;

  FrameReader(Consumer<byte[]> onFrame, IntConsumer onReceipt) {
    this.onFrame = onFrame;
    this.onReceipt = onReceipt;
  }

  /** Reads no further than the end of one part. The version is 0 until the greeting has come. */
  void read(ByteBuf in, int version) {
    if (current == null) {
      readHeader(in, version);
    }
    Partial frame = current;
    if (frame == null) {
      return;
    }
    int count = Math.min(in.readableBytes(), partLeft);
    in.readBytes(frame.bytes, frame.filled, count);
    frame.filled += count;
    partLeft -= count;
    if (partLeft == 0) {
      current = null;
      if (header < 0) {
        pieces++;
        pieced = frame.lacking() == 0 ? null : frame;
      }
      if (frame.lacking() == 0) {
        onFrame.accept(frame.bytes);
      }
    }
  }

  private void readHeader(ByteBuf in, int version) {
    for (; headerBytes < Integer.BYTES && in.isReadable(); headerBytes++) {
      header = header << Byte.SIZE | in.readUnsignedByte();
    }
    if (headerBytes < Integer.BYTES) {
      return;
    }
    headerBytes = 0;
    if (header >= 0 && header <= (version == 0 ? Hello.MAX_BYTES : Limits.MAX_FRAME_BYTES)) {
      current = new Partial(header);
      partLeft = header;
    } else if (header >= 0 || version < Wire.PIECES_VERSION) {
      throw new MalformedException("it does not speak like a replica, or only one end has TLS");
    } else if (Wire.isReceipt(header)) {
      onReceipt.accept(Wire.piecesOf(header));
    } else {
      beginPiece(-header);
    }
  }

  private void beginPiece(int lacking) {
    if (pieced == null ? lacking > Limits.MAX_FRAME_BYTES : lacking != pieced.lacking()) {
      throw new MalformedException("a piece does not fit its frame");
    }
    current = pieced == null ? new Partial(lacking) : pieced;
    partLeft = Math.min(lacking, Wire.PIECE_BYTES);
  }

  boolean isInFrame() {
    return current != null || pieced != null;
  }

  /** The number of pieces that have come since the last call. */
  int takePieces() {
    int count = pieces;
    pieces = 0;
    return count;
  }
}
