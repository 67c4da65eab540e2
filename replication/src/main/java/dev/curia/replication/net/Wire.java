package dev.curia.replication.net;

/**
 * How a link's bytes are divided. Each part begins with an int32.
 *
 * <pre>
 * n, from 0 up     a whole frame of n bytes follows
 * -n               a piece follows, of a frame that lacks n bytes: 64 KiB, or n if that is less
 * MIN_VALUE + n    a receipt for n more pieces
 * </pre>
 *
 * <p>Version 1 has only whole frames. From version 2, whole frames and receipts may come between
 * the pieces of a frame, and the end that dialed says with a receipt for 0 that it uses the link.
 */
final class Wire {
  /** The first version with pieces and receipts. */
  static final int PIECES_VERSION = 2;

  static final int PIECE_BYTES = 64 << 10;

  private Wire() {}

  static int receipt(int pieces) {
    return Integer.MIN_VALUE + pieces;
  }

  static boolean isReceipt(int header) {
    return header <= receipt(Window.MAX_PIECES);
  }

  static int piecesOf(int receipt) {
    return receipt - Integer.MIN_VALUE;
  }
}
